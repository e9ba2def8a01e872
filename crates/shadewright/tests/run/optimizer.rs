//! Code that an optimizer can get wrong. Every test of this binary also runs with `-O`.

use crate::{check, check_specialized};

#[test]
fn variables_that_trade_places_in_a_loop_keep_their_values() {
    let code = "void main() {
        int a = 1, b = 2, last = 0;
        for (int i = zero; i < 3; i++) { last = a; int t = a; a = b; b = t; }
        put(a); put(b); put(last);
    }";
    check(code, &[2, 1, 1]);
}

#[test]
fn a_store_before_a_jump_is_not_hidden_by_a_later_one() {
    let code = "void main() {
        int x = 0;
        for (int i = zero; i < 4; i++) { put(x); x = 1; if (i == 0) continue; x = 2; if (i == 2) break; x = 3; }
        put(x);
    }";
    check(code, &[0, 1, 3, 2]);
}

#[test]
fn an_inlined_function_returns_from_inside_loops_and_starts_afresh_at_each_call() {
    let code = "int find(int wanted) {
        int seen = 0;
        for (int i = 0; i < 3; i++) for (int j = 0; j < 3; j++) { if (i * j == wanted) return seen; seen++; }
        return -1;
    }
    void main() { for (int k = zero; find(k) >= 0; k++) put(find(k)); }";
    check(code, &[0, 4, 5]);
}

#[test]
fn an_inlined_function_works_on_copies_of_its_arguments() {
    let code = "int total = 5;
    void add(inout int sum, int amount) { amount *= 2; sum += amount; put(total); }
    void main() { int amount = zero + 1; add(total, amount); put(total); put(amount); }";
    check(code, &[5, 7, 1]);
}

#[test]
fn an_unrolled_loop_still_breaks_and_continues() {
    let code = "#extension GL_EXT_control_flow_attributes : require
    void main() {
        int table[5] = int[](10, 11, 12, 13, 14), i;
        [[unroll]] for (i = 0; i < 6; i++) { if (i == zero + 1) continue; if (i == zero + 4) break; put(table[i]); }
        put(i);
        [[unroll]] for (i = 0; i < 4; i++) { if (i == zero + 1) i++; put(i); }
    }";
    check(code, &[10, 12, 13, 4, 0, 2, 3]);
}

#[test]
fn a_comparison_with_a_nan_is_not_turned_around() {
    let code = "void main() {
        precise float nan = intBitsToFloat(0x7fc00000 + zero);
        put(!(nan < 1.0)); put(nan >= 1.0); put(isnan(nan));
    }";
    check(code, &[1, 0, 1]);
}

#[test]
fn a_branch_on_a_specialization_constant_stays() {
    let code = "layout(constant_id = 0) const int MODE = 0;
    int pick(int mode) { if (mode == 0) return 10; return 20 + mode; }
    void main() { put(pick(MODE)); }";
    check_specialized(code, &[(0, 3)], &[23]);
}
