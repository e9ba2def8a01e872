//! The words that some compiler of HLSL keeps for itself.

/// Whether nothing can have this name.
pub(super) fn is_reserved(word: &str) -> bool {
    // FXC knows these four in any case.
    let is_caseless = || ["asm", "decl", "pass", "technique"].iter().any(|known| word.eq_ignore_ascii_case(known));
    is_keyword(word) || is_numeric_type(word) || is_object_type(word) || is_caseless()
}

#[rustfmt::skip]
fn is_keyword(word: &str) -> bool {
    matches!(word,
        "asm_fragment" | "auto" | "break" | "case" | "catch" | "cbuffer" | "centroid" | "char" | "class" | "column_major"
        | "compile" | "compile_fragment" | "const" | "const_cast" | "continue" | "default" | "delete" | "discard" | "do"
        | "dynamic_cast" | "else" | "enum" | "explicit" | "export" | "extern" | "false" | "for" | "friend" | "fxgroup"
        | "globallycoherent" | "goto" | "groupshared" | "if" | "in" | "inline" | "inout" | "interface" | "line"
        | "lineadj" | "linear" | "long" | "matrix" | "mutable" | "namespace" | "new" | "nointerpolation"
        | "noperspective" | "NULL" | "nullptr" | "operator" | "out" | "packoffset" | "pixelfragment" | "pixelshader"
        | "point" | "precise" | "private" | "protected" | "public" | "register" | "reinterpret_cast" | "return"
        | "row_major" | "sample" | "sampler" | "sampler1D" | "sampler2D" | "sampler3D" | "samplerCUBE" | "sampler_state"
        | "shared" | "short" | "signed" | "sizeof" | "snorm" | "stateblock" | "stateblock_state" | "static"
        | "static_cast" | "string" | "struct" | "switch" | "tbuffer" | "technique10" | "technique11" | "template"
        | "texture" | "texture1D" | "texture2D" | "texture3D" | "textureCUBE" | "this" | "throw" | "triangle"
        | "triangleadj" | "true" | "try" | "typedef" | "typename" | "uniform" | "union" | "unorm" | "unsigned" | "using"
        | "vector" | "vertexfragment" | "vertexshader" | "virtual" | "void" | "volatile" | "while" | "main"
    ) || word.starts_with("RAY_FLAG_")
}

/// A scalar type, alone or with the sizes of a vector or matrix.
#[rustfmt::skip]
fn is_numeric_type(word: &str) -> bool {
    let scalar = match word.as_bytes() {
        [scalar @ .., b'1'..=b'4', b'x', b'1'..=b'4'] | [scalar @ .., b'1'..=b'4'] | scalar => scalar,
    };
    matches!(scalar,
        b"bool" | b"int" | b"uint" | b"dword" | b"half" | b"float" | b"double" | b"min10float" | b"min16float"
        | b"min12int" | b"min16int" | b"min16uint" | b"int16_t" | b"int32_t" | b"int64_t" | b"uint16_t" | b"uint32_t"
        | b"uint64_t" | b"float16_t" | b"float32_t" | b"float64_t"
    )
}

#[rustfmt::skip]
fn is_object_type(word: &str) -> bool {
    let plain = word.strip_prefix("RW").or_else(|| word.strip_prefix("RasterizerOrdered")).unwrap_or(word);
    matches!(plain,
        "Buffer" | "ByteAddressBuffer" | "StructuredBuffer" | "Texture1D" | "Texture1DArray" | "Texture2D"
        | "Texture2DArray" | "Texture2DMS" | "Texture2DMSArray" | "Texture3D" | "TextureCube" | "TextureCubeArray"
        | "AppendStructuredBuffer" | "ConsumeStructuredBuffer" | "ConstantBuffer" | "TextureBuffer" | "Texture"
        | "SamplerState" | "SamplerComparisonState" | "InputPatch" | "OutputPatch" | "PointStream" | "LineStream"
        | "TriangleStream" | "RayDesc" | "RayQuery" | "RaytracingAccelerationStructure" | "BlendState"
        | "DepthStencilState" | "DepthStencilView" | "RasterizerState" | "RenderTargetView" | "CompileShader"
        | "ComputeShader" | "DomainShader" | "GeometryShader" | "HullShader" | "PixelShader" | "VertexShader"
        | "SubpassInput" | "SubpassInputMS" | "ResourceDescriptorHeap" | "SamplerDescriptorHeap"
    )
}

/// Whether a global of this name would meet an intrinsic function.
#[rustfmt::skip]
pub(super) fn is_intrinsic(word: &str) -> bool {
    const FAMILIES: [&str; 10] = [
        "AllMemoryBarrier", "DeviceMemoryBarrier", "GroupMemoryBarrier", "EvaluateAttribute", "Interlocked",
        "QuadRead", "WaveActive", "WaveGet", "WavePrefix", "WaveReadLane",
    ];
    matches!(word,
        "abort" | "abs" | "acos" | "all" | "and" | "any" | "asdouble" | "asfloat" | "asfloat16" | "asin" | "asint"
        | "asint16" | "asuint" | "asuint16" | "atan" | "atan2" | "ceil" | "clamp" | "clip" | "cos" | "cosh"
        | "countbits" | "cross" | "ddx" | "ddx_coarse" | "ddx_fine" | "ddy" | "ddy_coarse" | "ddy_fine" | "degrees"
        | "determinant" | "distance" | "dot" | "dst" | "errorf" | "exp" | "exp2" | "f16tof32" | "f32tof16"
        | "faceforward" | "firstbithigh" | "firstbitlow" | "floor" | "fma" | "fmod" | "frac" | "frexp" | "fwidth"
        | "isfinite" | "isinf" | "isnan" | "ldexp" | "length" | "lerp" | "lit" | "log" | "log10" | "log2" | "mad"
        | "max" | "min" | "modf" | "msad4" | "mul" | "noise" | "normalize" | "or" | "pow" | "printf" | "radians"
        | "rcp" | "reflect" | "refract" | "reversebits" | "round" | "rsqrt" | "saturate" | "select" | "sign" | "sin"
        | "sincos" | "sinh" | "smoothstep" | "sqrt" | "step" | "tan" | "tanh" | "tex1D" | "tex2D" | "tex3D" | "texCUBE"
        | "transpose" | "trunc" | "Barrier" | "CheckAccessFullyMapped" | "IsHelperLane" | "NonUniformResourceIndex"
        | "WaveIsFirstLane" | "WaveMultiPrefixBitAnd" | "WaveMultiPrefixBitOr" | "WaveMultiPrefixBitXor"
    ) || FAMILIES.iter().any(|family| word.starts_with(family))
}
