//! The order of evaluation, parameters, and stores to parts of a value.

use crate::check;

#[test]
fn logical_operators_and_selection_evaluate_only_what_they_need() {
    let code = "bool say(int id, bool result) { put(id); return result; }
    void main() {
        bool no = zero != 0;
        put(say(10, no) && say(11, true));
        put(say(20, !no) || say(21, true));
        put(say(30, !no) ^^ say(31, true));
        put(say(40, no) ? say(41, false) : say(42, true));
        int n = 0;
        put((n++, n++, n));
    }";
    check(code, &[10, 0, 20, 1, 30, 31, 0, 40, 42, 1, 2]);
}

#[test]
fn arguments_are_evaluated_once_from_left_to_right() {
    let code = "int digits(int a, int b, int c) { return a * 100 + b * 10 + c; }
    void main() {
        int n = zero + 1;
        put(digits(n, n++, n));
        put(ivec4(n, ++n, n *= 2, n));
    }";
    check(code, &[112, 2, 3, 6, 6]);
}

#[test]
fn the_target_of_an_assignment_is_evaluated_once() {
    let code = "void bump(inout int x) { x += 100; }
    void main() {
        int a[4] = int[](1, 2, 3, 4), i = zero;
        a[i++] += 10;
        a[i++]++;
        bump(a[i++]);
        put(ivec4(a[0], a[1], a[2], a[3]));
        put(i);
    }";
    check(code, &[11, 3, 103, 4, 3]);
}

#[test]
fn parameters_are_copies_and_never_aliases() {
    let code = "int global = 1;
    void spy(inout int x) { x = 5; put(global); global = 7; put(x); }
    void both(int before, out int after) { after = 9; put(before); }
    void twice(inout int a, inout int b) { a += 1; put(b); b += 1; }
    void local(int x) { x = 0; }
    void main() {
        spy(global);
        put(global);
        int n = zero + 3;
        both(n, n);
        twice(n, n);
        local(n);
        put(n);
    }";
    check(code, &[1, 5, 5, 3, 9, 10]);
}

#[test]
fn an_out_argument_keeps_the_place_that_it_had_at_the_call_and_is_converted() {
    let code = "int index = 0;
    void fill(out int x) { index = 1; x = 8; }
    void main() {
        int a[2] = int[](1, 2);
        fill(a[index]);
        float wide;
        fill(wide);
        put(ivec4(a[0], a[1], index, wide));
    }";
    check(code, &[8, 2, 1, 8]);
}

#[test]
fn swizzled_stores_touch_their_components_in_their_order() {
    let code = "void swap(inout ivec2 pair) { pair = pair.yx; }
    void main() {
        ivec4 v = ivec4(1, 2, 3, 4) + zero;
        v.wx = ivec2(40, 10);      put(v);
        v.xy = v.yx;               put(v);
        v.zyx.xz += ivec2(1, 100); put(v);
        swap(v.wy);                put(v);
        v.wzy[zero + 1] = 0;       put(v);
        put((v.zx = ivec2(5, 6)).x);
    }";
    check(code, &[10, 2, 3, 40, 2, 10, 3, 40, 102, 10, 4, 40, 102, 40, 4, 10, 102, 40, 0, 10, 5]);
}

#[test]
fn invocations_store_to_different_components_of_one_shared_vector() {
    let code = "layout(local_size_x = 2) in;
    shared ivec4 joint;
    void main() {
        if (gl_LocalInvocationIndex == 0) joint.zx = ivec2(3, 1); else joint.yw = ivec2(2, 4);
        barrier();
        if (gl_LocalInvocationIndex == 0) put(joint);
    }";
    check(code, &[1, 2, 3, 4]);
}

#[test]
fn structs_and_arrays_are_copied_and_compared_as_wholes() {
    let code = "struct Pair { int key; ivec2 values[2]; };
    const int primes[] = { 2, 3, 5, 7 };
    Pair make(int key) { return Pair(key, ivec2[](ivec2(1, 2), ivec2(3, 4))); }
    void main() {
        Pair a = make(zero), b = a;
        put(a == b);
        b.values[1].y = 9;
        put(a == b); put(a.values != b.values); put(a.values[1].y);
        put(make(1).values[zero + 1].x);
        put(primes[zero + 2] * primes.length());
    }";
    check(code, &[1, 0, 1, 4, 3, 20]);
}
