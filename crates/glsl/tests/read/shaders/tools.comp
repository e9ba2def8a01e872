#version 460
#extension GL_EXT_debug_printf : require
#extension GL_EXT_expect_assume : require
#extension GL_EXT_control_flow_attributes2 : require
#extension GL_EXT_null_initializer : require
#extension GL_ARB_shader_clock : require
#extension GL_EXT_shader_realtime_clock : require
#extension GL_KHR_compute_shader_derivatives : require

layout(local_size_x = 2, local_size_y = 2, derivative_group_quadsKHR) in;
shared uint cleared[4] = {};

void main() {
    uvec2 start = clock2x32ARB();
    assumeEXT(gl_LocalInvocationIndex < 4);
    [[dont_unroll, max_iterations(4)]] for (uint i = 0; i < gl_LocalInvocationIndex; i++) {
        [[flatten]] if (expectEXT(cleared[i] == 0, true)) start.x++;
    }
    debugPrintfEXT("%v2u %f\n", clockRealtime2x32EXT() - start, dFdx(float(start.x)));
}
