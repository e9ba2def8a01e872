/* Calls every function and reads every field, so that the header and the library cannot drift apart. */

#include <shadewright.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))
#define SAME(a, b) (strcmp(a, b) == 0)
#define FLAGS(...) (const char *const[]){__VA_ARGS__}, sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *)

static shadewright_source source_of(const char *path, const char *text) {
    const shadewright_source source = {path, text, strlen(text), NULL, NULL};
    return source;
}

/* Checks a result's status, and that its log or else its text has some words. Frees it. */
static void ends(shadewright_result *result, shadewright_status status, const char *words) {
    const char *text = result->output_count > 0 ? result->outputs[0]->code : result->log;
    if (result->status != status || !strstr(text, words)) {
        fprintf(stderr, "expected %d and `%s`, found %d and: %s\n", status, words, result->status, text);
        exit(1);
    }
    shadewright_result_free(result);
}

static shadewright_module *module_of(const char *path, const char *text) {
    const shadewright_source source = source_of(path, text);
    shadewright_module *module;
    ends(shadewright_module_read(&source, NULL, 0, &module), SHADEWRIGHT_SUCCESS, "");
    return module;
}

static void serve(void *user, const char *path, shadewright_file *file) {
    char text[] = "void main() {}";
    ++*(int *)user;
    if (SAME(path, "lib/main.glsl")) {
        shadewright_file_provide(file, text, strlen(text));
        text[0] = '?';
    } else if (SAME(path, "secret.glsl")) {
        shadewright_file_refuse(file, "it is locked");
    }
}

static void includes(const char *folder) {
    int calls = 0;
    shadewright_source source = source_of("a.comp", "#version 450\n#include \"main.glsl\"");
    ends(shadewright_compile(&source, NULL, 0), SHADEWRIGHT_REFUSED, "no include callback");
    source.include = serve;
    source.user = &calls;
    shadewright_result *result = shadewright_compile(&source, FLAGS("-I", "lib"));
    CHECK(result->status == SHADEWRIGHT_SUCCESS && SAME(result->log, "") && !result->reflection && calls == 2);
    const shadewright_output *output = result->outputs[0];
    CHECK(result->output_count == 1 && output->stage == SHADEWRIGHT_STAGE_NONE);
    CHECK(output->dependency_count == 2 && SAME(output->dependencies[1], "lib/main.glsl"));

    const shadewright_source binary = {"a.spv", output->code, output->size, NULL, NULL};
    ends(shadewright_compile(&binary, FLAGS("--to=wgsl")), SHADEWRIGHT_SUCCESS, "@compute");
    shadewright_result_free(result);

    source.code = "#version 450\n#include \"secret.glsl\"";
    source.size = strlen(source.code);
    ends(shadewright_compile(&source, NULL, 0), SHADEWRIGHT_REFUSED, "it is locked");
    source = source_of("a.vert", "#include <scene.glsl>");
    source.include = shadewright_include_from_disk;
    ends(shadewright_compile_as("glslc", &source, FLAGS("-E", "-I", folder)), SHADEWRIGHT_SUCCESS, "uniform");
}

static void diagnostics(void) {
    const shadewright_source source = source_of("a.comp", "#version 450\n#warning mind\nvoid main() { missing = 1; }");
    shadewright_module *module = (shadewright_module *)&module;
    shadewright_result *result = shadewright_module_read(&source, NULL, 0, &module);
    CHECK(result->status == SHADEWRIGHT_REFUSED && !module && result->output_count == 0 && result->diagnostic_count == 2);
    const shadewright_diagnostic *error = result->diagnostics[1];
    CHECK(result->diagnostics[0]->severity == SHADEWRIGHT_WARNING && error->severity == SHADEWRIGHT_ERROR);
    CHECK(SAME(error->path, "a.comp") && strstr(error->message, "missing") && strstr(error->text, "^^^^^^^"));
    CHECK(error->line == 3 && error->column == 15 && error->end_line == 3 && error->end_column == 22);
    shadewright_result_free(result);
}

static void misuse(void) {
    shadewright_source source = source_of("a.comp", "#version 450\nvoid main() {}");
    const shadewright_module *const none = NULL;
    ends(shadewright_compile(NULL, NULL, 0), SHADEWRIGHT_MISUSED, "the source is NULL");
    ends(shadewright_compile(&source, NULL, 1), SHADEWRIGHT_MISUSED, "is NULL");
    ends(shadewright_compile(&source, FLAGS(NULL)), SHADEWRIGHT_MISUSED, "a flag is NULL");
    ends(shadewright_compile(&source, FLAGS("-D\xff")), SHADEWRIGHT_MISUSED, "not UTF-8");
    ends(shadewright_compile(&source, FLAGS("--to=dxil")), SHADEWRIGHT_MISUSED, "dxil");
    ends(shadewright_compile(&source, FLAGS("--help")), SHADEWRIGHT_MISUSED, "--help");
    ends(shadewright_compile_as("fxc", &source, NULL, 0), SHADEWRIGHT_MISUSED, "fxc");
    ends(shadewright_module_read(&source, NULL, 0, NULL), SHADEWRIGHT_MISUSED, "is NULL");
    ends(shadewright_module_write(NULL, NULL, 0), SHADEWRIGHT_MISUSED, "is NULL");
    ends(shadewright_module_reflect(NULL, NULL, 0), SHADEWRIGHT_MISUSED, "is NULL");
    ends(shadewright_link(&none, 1, NULL, 0), SHADEWRIGHT_MISUSED, "is NULL");
    ends(shadewright_link(NULL, 0, NULL, 0), SHADEWRIGHT_REFUSED, "needs a stage");
    CHECK(shadewright_module_set_name(NULL, 0, "a") && !shadewright_module_item(NULL, 0));
    source.size = SIZE_MAX;
    ends(shadewright_compile(&source, NULL, 0), SHADEWRIGHT_MISUSED, "impossible");
    shadewright_result_free(NULL);
    shadewright_module_free(NULL);
}

static void tools(void) {
    const shadewright_source source = source_of("hlsl.hlsl", "Texture2D t[2]; float3 paint() : SV_Target { return t[1][0]; }");
    shadewright_result *result = shadewright_compile_as(
        "dxc", &source, FLAGS("-E", "paint", "-T", "ps_6_0", "-spirv", "-fspv-flatten-resource-arrays", "-fspv-preserve-bindings",
                              "-fspv-preserve-interface", "-fspv-debug=vulkan-with-source", "-Zi", "other.hlsl"));
    CHECK(result->status == SHADEWRIGHT_SUCCESS && result->diagnostic_count == 1 && result->output_count == 1);
    CHECK(((const uint32_t *)result->outputs[0]->code)[1] == 0x10000);
    shadewright_result_free(result);
    ends(shadewright_compile_as("dxc", &source, FLAGS("-T", "ps_6_0")), SHADEWRIGHT_MISUSED, "-spirv");
    ends(shadewright_compile_as("dxc", &source, FLAGS("-spirv", "-Tps_6_0", "-Epaint", "-WX")), SHADEWRIGHT_REFUSED, "trunc");
    ends(shadewright_compile_as("glslang", &source, FLAGS("-E", "-S", "frag", "-Dt=u")), SHADEWRIGHT_SUCCESS, "u[2]");
}

static void reflection(void) {
    shadewright_module *module = module_of("a.comp", "#version 450\n"
        "layout(local_size_x = 8, local_size_y = 4) in; layout(constant_id = 7) const double scale = 1;\n"
        "struct Light { vec3 at; float power; };\n"
        "layout(set = 2, binding = 3) buffer Lights { uint count; Light all[2]; } lights[5];\n"
        "layout(push_constant) uniform Push { layout(offset = 8) uint extra; };\n"
        "void main() { lights[1].count = extra + uint(scale); }");
    shadewright_result *result = shadewright_module_reflect(module, NULL, 0);
    shadewright_module_free(module);
    const shadewright_reflection *it = result->reflection;
    CHECK(it->entry_point_count == 1 && it->resource_count == 1 && it->push_constants_count == 1 && it->constant_count == 1);
    CHECK(strstr(it->json, "\"Lights\""));

    const shadewright_entry_point *entry = it->entry_points[0];
    CHECK(SAME(entry->name, "main") && entry->stage == SHADEWRIGHT_STAGE_COMPUTE && entry->input_count == 0);
    CHECK(entry->workgroup_size[0] == 8 && entry->workgroup_size[1] == 4 && entry->workgroup_size[2] == 1);

    const shadewright_resource *lights = it->resources[0];
    CHECK(SAME(lights->name, "lights") && lights->kind == SHADEWRIGHT_RESOURCE_STORAGE_BUFFER && lights->set == 2);
    CHECK(lights->binding == 3 && lights->count == 5 && lights->stages == SHADEWRIGHT_STAGE_COMPUTE && lights->size == 48);
    const shadewright_member *all = lights->members[1];
    CHECK(lights->member_count == 2 && SAME(all->name, "all") && all->offset == 16 && all->size == 32 && all->stride == 16);
    CHECK(all->member_count == 2 && all->members[1]->offset == 12 && SAME(all->members[0]->type_name, "vec3"));

    const shadewright_push_constants *push = it->push_constants[0];
    CHECK(SAME(push->name, "Push") && push->stages == SHADEWRIGHT_STAGE_COMPUTE && push->offset == 8 && push->size == 4);
    CHECK(push->member_count == 1 && SAME(push->members[0]->name, "extra"));
    CHECK(SAME(it->constants[0]->name, "scale") && it->constants[0]->id == 7 && it->constants[0]->size == 8);
    shadewright_result_free(result);
}

static void changes(void) {
    shadewright_module *module = module_of("a.frag", "#version 450\n"
        "layout(set = 1, binding = 2) uniform Look { vec4 tint; }; uniform texture2D t; uniform sampler s; uniform sampler2D c;\n"
        "layout(location = 3) in vec2 uv; out vec4 color;\n"
        "void main() { color = tint * texture(sampler2D(t, s), uv) * texture(c, uv); }");
    const size_t look = shadewright_module_find(module, "Look"), uv = shadewright_module_find(module, "uv");
    const shadewright_item *item = shadewright_module_item(module, look);
    CHECK(item->kind == SHADEWRIGHT_ITEM_RESOURCE && item->resource_kind == SHADEWRIGHT_RESOURCE_UNIFORM_BUFFER);
    CHECK(SAME(item->name, "") && item->set == 1 && item->binding == 2 && item->location == SHADEWRIGHT_NONE);
    CHECK(shadewright_module_item(module, look + 1)->kind == SHADEWRIGHT_ITEM_BLOCK);
    CHECK(shadewright_module_item(module, look + 2)->kind == SHADEWRIGHT_ITEM_MEMBER);
    CHECK(shadewright_module_item(module, 0)->stage == SHADEWRIGHT_STAGE_FRAGMENT);
    CHECK(shadewright_module_item(module, uv)->kind == SHADEWRIGHT_ITEM_INPUT && shadewright_module_item(module, uv)->location == 3);
    CHECK(shadewright_module_item(module, uv + 1)->kind == SHADEWRIGHT_ITEM_OUTPUT && !shadewright_module_item(module, uv + 2));

    CHECK(strstr(shadewright_module_set_name(module, shadewright_module_find(module, "tint"), "a"), "no such item"));
    CHECK(strstr(shadewright_module_set_binding(module, uv, 0, 0), "set and binding"));
    CHECK(!shadewright_module_set_binding(module, look, 4, 5) && !shadewright_module_set_location(module, uv, 6));
    CHECK(!shadewright_module_set_name(module, uv, "where"));
    const size_t t = shadewright_module_find(module, "t"), s = shadewright_module_find(module, "s");
    CHECK(!shadewright_module_set_combined_sampler(module, t, s, "pair", SHADEWRIGHT_NONE));
    CHECK(!shadewright_module_set_split_sampler(module, shadewright_module_find(module, "c"), "filtering", 3, 9));

    ends(shadewright_module_write(module, FLAGS("--to=glsl")), SHADEWRIGHT_SUCCESS, "set = 4, binding = 5");
    ends(shadewright_module_write(module, FLAGS("--to=glsl")), SHADEWRIGHT_SUCCESS, "(location = 6) in vec2 where");
    ends(shadewright_module_write(module, FLAGS("--to=glsl", "--env=opengl")), SHADEWRIGHT_SUCCESS, "sampler2D pair");
    ends(shadewright_module_write(module, FLAGS("--to=wgsl")), SHADEWRIGHT_SUCCESS, "@group(3) @binding(9) var filtering");
    shadewright_module_free(module);
}

static void linking(void) {
    shadewright_module *pixel = module_of("a.ps.hlsl", "float4 main(float2 uv : TEXCOORD1) : SV_Target { return uv.xyxy; }");
    shadewright_module *vertex = module_of("a.vert", "#version 450\nout vec2 uv; void main() { uv = vec2(1); }");
    const shadewright_module *const modules[] = {pixel, vertex};
    shadewright_result *result = shadewright_link(modules, 2, NULL, 0);
    CHECK(result->status == SHADEWRIGHT_SUCCESS && result->output_count == 2);
    CHECK(result->outputs[0]->stage == SHADEWRIGHT_STAGE_VERTEX && result->outputs[1]->stage == SHADEWRIGHT_STAGE_FRAGMENT);
    const shadewright_entry_point *const *entries = result->reflection->entry_points;
    CHECK(entries[0]->output_count == 1 && entries[1]->input_count == 1 && SAME(entries[0]->outputs[0]->name, "uv"));
    const shadewright_variable *uv = entries[1]->inputs[0];
    CHECK(SAME(uv->semantic, "TEXCOORD1") && SAME(uv->type_name, "float2") && uv->location == 0 && uv->component == 0);
    shadewright_result_free(result);
    shadewright_module_free(pixel);
    shadewright_module_free(vertex);
}

/* Takes the folder of the example shaders, and prints the library's version. */
int main(int count, char **arguments) {
    CHECK(count == 2);
    includes(arguments[1]);
    diagnostics();
    misuse();
    tools();
    reflection();
    changes();
    linking();
    puts(shadewright_version());
    return 0;
}
