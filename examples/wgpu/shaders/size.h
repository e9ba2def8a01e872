// GLSL and HLSL both read this.
#define GROUP_SIZE 8
