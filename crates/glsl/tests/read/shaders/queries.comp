#version 460
#extension GL_EXT_ray_query : require
#extension GL_EXT_ray_flags_primitive_culling : require
#extension GL_EXT_ray_tracing_position_fetch : require

layout(primitive_culling);
layout(binding = 0) uniform accelerationStructureEXT scene;
layout(binding = 1) buffer Hits { vec3 corners[3]; mat4x3 transform; };

void finish(rayQueryEXT query) {
    while (rayQueryProceedEXT(query)) rayQueryConfirmIntersectionEXT(query);
}

void main() {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, gl_RayFlagsSkipAABBEXT, 0xFF, vec3(0), 0.0, vec3(0, 0, 1), 9.0);
    finish(query);
    rayQueryGetIntersectionTriangleVertexPositionsEXT(query, true, corners);
    transform = rayQueryGetIntersectionObjectToWorldEXT(query, true);
}
