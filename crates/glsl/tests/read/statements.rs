//! Control flow and scopes.

use expect_test::expect;

use crate::ir;

#[test]
fn loops_keep_their_parts_and_hints() {
    let text = "#extension GL_EXT_control_flow_attributes : require
        void main() {
            [[unroll]] for (int i = 0; i < 4; ++i) { if (i == 2) continue; }
            bool go = true;
            while (bool again = go) break;
            do go = false; while (go);
        }";
    ir(
        "comp",
        text,
        expect![[r#"
        fn @main() {
          loop ^0 [unroll] init {
            %i: ptr<function, i32> = var 0i32
          } test {
            %0: i32 = load %i
            %1: bool = less %0, 4i32
            yield %1
          } body {
            %2: i32 = load %i
            %3: bool = equal %2, 2i32
            if %3 {
              continue ^0
            }
          } continuing {
            %4: i32 = load %i
            %5: i32 = add %4, 1i32
            store %i, %5
          }
          %go: ptr<function, bool> = var true
          loop ^1 test {
            %6: bool = load %go
            %again: ptr<function, bool> = var %6
            %7: bool = load %again
            yield %7
          } body {
            break ^1
          }
          loop body {
            store %go, false
          } continuing {
            %8: bool = load %go
            %9: bool = not %8
            break_if %9
          }
        }
        entry comp "main" = @main [workgroup_size = (1u32, 1u32, 1u32)]
    "#]],
    );
}

#[test]
fn a_switch_falls_through_and_shares_its_variables() {
    let text = "int f(uint x) {
            switch (x) {
                case 1: case 2: int y = 5;
                default: y = 6; return y;
                case 3: break;
            }
            return 0;
        }
        void main() {}";
    ir(
        "comp",
        text,
        expect![[r#"
        fn @f(%x: u32) -> i32 {
          %y: ptr<function, i32> = var
          switch ^0 %x {
            case 1u32, 2u32 {
              store %y, 5i32
              fallthrough
            }
            case default {
              store %y, 6i32
              %0: i32 = load %y
              return %0
            }
            case 3u32 {
              break ^0
            }
          }
          return 0i32
        }
        fn @main() {
        }
        entry comp "main" = @main [workgroup_size = (1u32, 1u32, 1u32)]
    "#]],
    );
}

#[test]
fn a_name_is_in_scope_after_its_initializer() {
    ir(
        "comp",
        "void main() { int x = 1; { int x = x + 1; x = 3; } x = 4; }",
        expect![[r#"
        fn @main() {
          %x: ptr<function, i32> = var 1i32
          %0: i32 = load %x
          %1: i32 = add %0, 1i32
          %x.1: ptr<function, i32> = var %1
          store %x.1, 3i32
          store %x, 4i32
        }
        entry comp "main" = @main [workgroup_size = (1u32, 1u32, 1u32)]
    "#]],
    );
}

#[test]
fn else_belongs_to_the_nearest_if() {
    let text = "void f(bool a, bool b) { if (a) if (b) return; else discard; }
        void main() {}";
    ir(
        "frag",
        text,
        expect![[r#"
        fn @f(%a: bool, %b: bool) {
          if %a {
            if %b {
              return
            } else {
              discard
            }
          }
        }
        fn @main() {
        }
        entry frag "main" = @main
    "#]],
    );
}
