//! Loops, switches and early exits.

use crate::check;

#[test]
fn continue_runs_the_step_or_the_test_of_its_loop() {
    let code = "void main() {
        for (int i = zero; i < 9; i++) { if (i % 2 == 0) continue; if (i > 5) break; put(i); }
        int n = zero;
        do { if (++n < 3) continue; put(10 * n); } while (n < 4);
        do put(-1); while (zero != 0);
        while (bool more = n-- > 2) put(n);
        put(n);
    }";
    check(code, &[1, 3, 5, 30, 40, -1, 3, 2, 1]);
}

#[test]
fn a_switch_falls_through_and_may_have_its_default_in_the_middle() {
    let code = "int score(int key) {
        int total = 0;
        switch (key) {
            case 0: total += 1;
            case 1: case 2: total += 10; break;
            default: total += 100;
            case 4: total += 1000; if (key == 4) return -total;
            case -1: total += 10000;
        }
        return total;
    }
    void main() { for (int key = zero - 1; key < 5; key++) put(score(key)); }";
    check(code, &[10000, 11, 10, 10, 11100, -1000]);
}

#[test]
fn in_a_switch_break_leaves_the_switch_and_continue_the_loop_around_it() {
    let code = "void main() {
        for (int i = zero; i < 4; i++) {
            switch (i) {
                case 1: continue;
                case 2: for (;;) break; put(20); break;
            }
            put(i);
        }
    }";
    check(code, &[0, 20, 2, 3]);
}

#[test]
fn return_leaves_nested_loops_and_still_copies_out() {
    let code = "bool factor(int product, out int a, out int b) {
        for (a = 2; a < product; a++)
            for (b = a; b < product; b++)
                if (a * b == product) return true;
        return false;
    }
    void main() {
        int a, b;
        put(factor(zero + 35, a, b)); put(a); put(b);
        put(factor(zero + 7, a, b));
        if (zero == 0) return;
        put(99);
    }";
    check(code, &[1, 5, 7, 0]);
}

#[test]
fn a_variable_is_initialized_on_each_pass_and_hides_an_outer_one_only_after_that() {
    let code = "void main() {
        int x = zero + 5;
        for (int i = 0; i < 2; i++) { int fresh = 1; fresh += i + 1; int x = x + fresh; put(x); }
        if (x < 0) put(0); else if (x < 5) put(1); else if (x < 9) put(2); else put(3);
    }";
    check(code, &[7, 8, 2]);
}
