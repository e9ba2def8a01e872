//! Specialization constants, and what is computed from them.

use crate::check_specialized;

#[test]
fn expressions_of_specialization_constants_follow_them() {
    let code = "layout(constant_id = 1) const int COUNT = 2;
    layout(constant_id = 2) const bool FLIP = false;
    layout(constant_id = 7) const float SCALE = 1.0;
    const int SIZE = COUNT * 2 + 1;
    const ivec2 PAIR = ivec2(COUNT, FLIP ? -SIZE : SIZE);
    void main() {
        int cells[SIZE];
        for (int i = 0; i < cells.length(); i++) cells[i] = i * i;
        put(cells[SIZE - 1 + zero]); put(PAIR.y); put(uint(COUNT) << 2); put(int(SCALE * 10.0));
    }";
    check_specialized(code, &[], &[16, 5, 8, 10]);
    check_specialized(code, &[(1, 3), (2, 1), (7, 2.5_f32.to_bits())], &[36, -7, 12, 25]);
}

#[test]
fn the_workgroup_size_is_specialized() {
    let code = "layout(local_size_x = 2, local_size_x_id = 4, local_size_y = 3) in;
    shared uint arrivals;
    void main() {
        if (gl_LocalInvocationIndex == 0) arrivals = 0;
        barrier();
        atomicAdd(arrivals, 1u);
        barrier();
        if (gl_LocalInvocationIndex == 0) { put(arrivals); put(gl_WorkGroupSize.x); }
    }";
    check_specialized(code, &[], &[6, 2]);
    check_specialized(code, &[(4, 5)], &[15, 5]);
}
