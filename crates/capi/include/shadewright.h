/* Shadewright, a shader compiler: GLSL, HLSL, WGSL and SPIR-V, in and out. For C99 and C++11, and later.
 *
 * Ownership. You free two kinds of thing: each shadewright_result and each shadewright_module. All that one of them
 * points to lives exactly as long as it does. The library keeps nothing that you pass in.
 *
 * Threads. There is no global state and nothing to initialize. Any thread with 2 MiB of stack may call any function. While
 * a module is being changed or freed, no other call may use it.
 *
 * Strings are UTF-8 and end in a zero byte. A list is an array of pointers and a count, so that later releases can add
 * fields at the end of the structs that the library gives. An enumeration may gain values.
 *
 * Flags are those of `shadewright compile` for reading and writing, such as "-DFOG=1", "--to=glsl" and "-O". Every
 * function takes them all and heeds those of its own step, so one list can serve throughout.
 */

#ifndef SHADEWRIGHT_H
#define SHADEWRIGHT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* In place of a set, binding, location or offset that there is none of. */
#define SHADEWRIGHT_NONE UINT32_MAX

/* The library's version, such as "0.1.0". */
const char *shadewright_version(void);

/* ---- Sources ---- */

/* Where an include callback leaves its answer. It lasts until the callback returns. */
typedef struct shadewright_file shadewright_file;

/* Is asked for each path that an #include may mean: its name, joined with `/` to the including file's folder or to a
 * folder of -I. If it gives no answer, the search goes on. It runs on the calling thread, and must not throw or longjmp. */
typedef void (*shadewright_include_callback)(void *user, const char *path, shadewright_file *file);

/* Answers with the file's bytes, which are copied. */
void shadewright_file_provide(shadewright_file *file, const void *bytes, size_t size);

/* Answers that the file is there but cannot be had. The reason is reported at the #include. */
void shadewright_file_refuse(shadewright_file *file, const char *reason);

/* A callback that serves any regular file which the process may read, and ignores `user`. */
void shadewright_include_from_disk(void *user, const char *path, shadewright_file *file);

typedef struct shadewright_source {
    /* It is not opened. It names the shader in diagnostics, and gives the default language and stage. */
    const char *path;
    /* Text, which needs no final zero, or SPIR-V. */
    const void *code;
    size_t size;
    /* With NULL, nothing can be included. */
    shadewright_include_callback include;
    void *user;
} shadewright_source;

/* ---- Reflection ---- */

/* The values are those of VkShaderStageFlagBits. */
typedef enum shadewright_stage {
    SHADEWRIGHT_STAGE_NONE = 0,
    SHADEWRIGHT_STAGE_VERTEX = 0x1,
    SHADEWRIGHT_STAGE_TESS_CONTROL = 0x2,
    SHADEWRIGHT_STAGE_TESS_EVALUATION = 0x4,
    SHADEWRIGHT_STAGE_GEOMETRY = 0x8,
    SHADEWRIGHT_STAGE_FRAGMENT = 0x10,
    SHADEWRIGHT_STAGE_COMPUTE = 0x20,
    SHADEWRIGHT_STAGE_TASK = 0x40,
    SHADEWRIGHT_STAGE_MESH = 0x80,
    SHADEWRIGHT_STAGE_RAY_GENERATION = 0x100,
    SHADEWRIGHT_STAGE_ANY_HIT = 0x200,
    SHADEWRIGHT_STAGE_CLOSEST_HIT = 0x400,
    SHADEWRIGHT_STAGE_MISS = 0x800,
    SHADEWRIGHT_STAGE_INTERSECTION = 0x1000,
    SHADEWRIGHT_STAGE_CALLABLE = 0x2000,
    SHADEWRIGHT_STAGE_MAX_ENUM = 0x7fffffff
} shadewright_stage;

/* The values that are not negative are those of VkDescriptorType. */
typedef enum shadewright_resource_kind {
    SHADEWRIGHT_RESOURCE_SAMPLER = 0,
    SHADEWRIGHT_RESOURCE_COMBINED_IMAGE_SAMPLER = 1,
    SHADEWRIGHT_RESOURCE_SAMPLED_IMAGE = 2,
    SHADEWRIGHT_RESOURCE_STORAGE_IMAGE = 3,
    SHADEWRIGHT_RESOURCE_UNIFORM_TEXEL_BUFFER = 4,
    SHADEWRIGHT_RESOURCE_STORAGE_TEXEL_BUFFER = 5,
    SHADEWRIGHT_RESOURCE_UNIFORM_BUFFER = 6,
    SHADEWRIGHT_RESOURCE_STORAGE_BUFFER = 7,
    SHADEWRIGHT_RESOURCE_INPUT_ATTACHMENT = 10,
    SHADEWRIGHT_RESOURCE_ACCELERATION_STRUCTURE = 1000150000,
    SHADEWRIGHT_RESOURCE_NONE = -1,
    SHADEWRIGHT_RESOURCE_PUSH_CONSTANTS = -2,
    SHADEWRIGHT_RESOURCE_SHADER_RECORD = -3,
    SHADEWRIGHT_RESOURCE_PLAIN_UNIFORM = -4,
    SHADEWRIGHT_RESOURCE_ATOMIC_COUNTER = -5
} shadewright_resource_kind;

/* A member of a buffer, or of a struct in one. Here and below, what has no name has "". */
typedef struct shadewright_member {
    const char *name;
    /* As the source writes it. */
    const char *type_name;
    /* In bytes, from the start of what holds it. */
    uint32_t offset;
    uint32_t size;
    /* From one element to the next if it is an array, else 0. */
    uint32_t stride;
    /* If it is a struct, or an array of them. */
    const struct shadewright_member *const *members;
    size_t member_count;
} shadewright_member;

typedef struct shadewright_resource {
    /* The variable's name in the target or, if it has none, its block's. */
    const char *name;
    shadewright_resource_kind kind;
    uint32_t set;
    uint32_t binding;
    /* 1 unless it is an array, and 0 if the array has no length. */
    uint32_t count;
    /* The stages whose code reaches it, as bits of shadewright_stage. */
    uint32_t stages;
    /* Of a buffer: its bytes up to the end of the last member, and its members. */
    uint32_t size;
    const shadewright_member *const *members;
    size_t member_count;
} shadewright_resource;

typedef struct shadewright_push_constants {
    const char *name;
    /* One VkPushConstantRange for all the stages that use them. */
    uint32_t stages;
    uint32_t offset;
    uint32_t size;
    const shadewright_member *const *members;
    size_t member_count;
} shadewright_push_constants;

/* A specialization constant, or an override of WGSL. */
typedef struct shadewright_constant {
    const char *name;
    uint32_t id;
    uint32_t size;
} shadewright_constant;

/* An input or output of a stage that is not built in. */
typedef struct shadewright_variable {
    /* As in the target. */
    const char *name;
    const char *type_name;
    /* If the source or the target is HLSL. */
    const char *semantic;
    uint32_t location;
    uint32_t component;
} shadewright_variable;

typedef struct shadewright_entry_point {
    const char *name;
    shadewright_stage stage;
    /* Zeros if it has none, or if the host specializes it. */
    uint32_t workgroup_size[3];
    const shadewright_variable *const *inputs;
    size_t input_count;
    const shadewright_variable *const *outputs;
    size_t output_count;
} shadewright_entry_point;

/* What a host sees of a shader or a pipeline, in one target. */
typedef struct shadewright_reflection {
    const shadewright_entry_point *const *entry_points;
    size_t entry_point_count;
    const shadewright_resource *const *resources;
    size_t resource_count;
    const shadewright_push_constants *const *push_constants;
    size_t push_constants_count;
    const shadewright_constant *const *constants;
    size_t constant_count;
    /* These and all other facts, as `shadewright reflect` prints them. */
    const char *json;
} shadewright_reflection;

/* ---- Results ---- */

/* The values are the command's exit statuses. */
typedef enum shadewright_status {
    SHADEWRIGHT_SUCCESS = 0,
    /* The shader is in error, or the target cannot express it. */
    SHADEWRIGHT_REFUSED = 1,
    /* A flag or an argument is wrong. */
    SHADEWRIGHT_MISUSED = 2,
    /* A bug in Shadewright. Nothing is harmed, and other calls go on working. */
    SHADEWRIGHT_BUG = 70,
    SHADEWRIGHT_STATUS_MAX_ENUM = 0x7fffffff
} shadewright_status;

typedef enum shadewright_severity {
    SHADEWRIGHT_WARNING = 0,
    SHADEWRIGHT_ERROR = 1,
    SHADEWRIGHT_SEVERITY_MAX_ENUM = 0x7fffffff
} shadewright_severity;

typedef struct shadewright_diagnostic {
    shadewright_severity severity;
    /* One sentence. */
    const char *message;
    /* Lines and columns count from 1. One that has no place has zeros, and the shader's path or "". */
    const char *path;
    uint32_t line;
    uint32_t column;
    uint32_t end_line;
    uint32_t end_column;
    /* All of it for a person, with excerpts and advice. */
    const char *text;
} shadewright_diagnostic;

typedef struct shadewright_output {
    /* Words of SPIR-V, aligned and in this machine's order; or text, with a final zero. */
    const void *code;
    /* In bytes, without that zero. */
    size_t size;
    /* In a pipeline, its stage. */
    shadewright_stage stage;
    /* The source's path, and then those of the files that it included. */
    const char *const *dependencies;
    size_t dependency_count;
} shadewright_output;

typedef struct shadewright_result {
    shadewright_status status;
    /* The text of all diagnostics, or "". */
    const char *log;
    /* Unless the status is success, at least one is an error. */
    const shadewright_diagnostic *const *diagnostics;
    size_t diagnostic_count;
    /* After a success: one from compiling or writing, and one for each stage from linking, in the order that they run. */
    const shadewright_output *const *outputs;
    size_t output_count;
    /* After a success of reflecting or linking; else NULL. */
    const shadewright_reflection *reflection;
} shadewright_result;

/* No function gives NULL for a result, but this takes it. */
void shadewright_result_free(shadewright_result *result);

/* ---- Compiling ---- */

/* Reads a source and writes it for one target: SPIR-V, unless --to says otherwise. */
shadewright_result *shadewright_compile(const shadewright_source *source, const char *const *flags, size_t flag_count);

/* Compiles with the arguments of `tool`, which is "glslc", "glslang" or "dxc", and gives only the warnings that it would.
 * The files that the arguments name are neither read nor written. If they ask for a check alone, there is no output. */
shadewright_result *shadewright_compile_as(const char *tool, const shadewright_source *source,
                                           const char *const *arguments, size_t argument_count);

/* ---- Modules ---- */

/* A shader that has been read. It can be changed, and written many times. */
typedef struct shadewright_module shadewright_module;

/* Sets `*module` to a new module or, unless the status is success, to NULL. */
shadewright_result *shadewright_module_read(const shadewright_source *source, const char *const *flags,
                                            size_t flag_count, shadewright_module **module);

/* Takes NULL too. */
void shadewright_module_free(shadewright_module *module);

shadewright_result *shadewright_module_write(const shadewright_module *module, const char *const *flags,
                                             size_t flag_count);

shadewright_result *shadewright_module_reflect(const shadewright_module *module, const char *const *flags,
                                               size_t flag_count);

/* Writes every entry point of the modules, which may come in any order, so that the stages agree. */
shadewright_result *shadewright_link(const shadewright_module *const *modules, size_t module_count,
                                     const char *const *flags, size_t flag_count);

/* ---- Choosing bindings and names ---- */

typedef enum shadewright_item_kind {
    SHADEWRIGHT_ITEM_ENTRY_POINT = 0,
    SHADEWRIGHT_ITEM_RESOURCE = 1,
    SHADEWRIGHT_ITEM_INPUT = 2,
    SHADEWRIGHT_ITEM_OUTPUT = 3,
    /* The body of the resource, input or output that stands just before it. Its members follow it. */
    SHADEWRIGHT_ITEM_BLOCK = 4,
    SHADEWRIGHT_ITEM_MEMBER = 5,
    SHADEWRIGHT_ITEM_MAX_ENUM = 0x7fffffff
} shadewright_item_kind;

/* A part of a module's interface, as the source states it. Changes do not show here, but in reflection. */
typedef struct shadewright_item {
    shadewright_item_kind kind;
    const char *name;
    shadewright_stage stage;
    shadewright_resource_kind resource_kind;
    uint32_t set;
    uint32_t binding;
    uint32_t location;
} shadewright_item;

/* Items are numbered from 0. Past the last, this gives NULL. */
const shadewright_item *shadewright_module_item(const shadewright_module *module, size_t item);

/* The first item of a name, but no member; or SIZE_MAX. For the block of a variable that has no name, that variable. */
size_t shadewright_module_find(const shadewright_module *module, const char *name);

/* Each of these gives NULL, or says why nothing was changed in a string that lasts until the module's next change.
 * SHADEWRIGHT_NONE clears a number, which is then chosen in writing, and NULL clears a name. */
const char *shadewright_module_set_binding(shadewright_module *module, size_t resource, uint32_t set, uint32_t binding);
const char *shadewright_module_set_location(shadewright_module *module, size_t variable, uint32_t location);
const char *shadewright_module_set_name(shadewright_module *module, size_t item, const char *name);

/* The sampler that OpenGL gets for a texture and a sampler that are used together. */
const char *shadewright_module_set_combined_sampler(shadewright_module *module, size_t texture, size_t sampler,
                                                    const char *name, uint32_t binding);

/* The sampler that HLSL and WGSL split off a combined one. */
const char *shadewright_module_set_split_sampler(shadewright_module *module, size_t combined, const char *name,
                                                 uint32_t set, uint32_t binding);

#ifdef __cplusplus
}
#endif

#endif
