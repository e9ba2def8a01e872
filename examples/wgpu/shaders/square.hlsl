#include "size.h"

RWStructuredBuffer<uint> numbers : register(u0);

[numthreads(GROUP_SIZE, 1, 1)]
void main(uint i : SV_DispatchThreadID) {
    numbers[i] *= numbers[i];
}
