/* Compiles a shader from memory, with an include from memory, for Vulkan and for WebGL 2. */

#include <shadewright.h>
#include <stdio.h>
#include <string.h>

static const char shader[] = "#version 450\n"
                             "#include \"palette.glsl\"\n"
                             "layout(location = 0) out vec4 color;\n"
                             "void main() { color = sky * BRIGHTNESS; }\n";

static void include(void *user, const char *path, shadewright_file *file) {
    static const char palette[] = "const vec4 sky = vec4(0.25, 0.5, 1.0, 1.0);\n";
    (void)user;
    if (strcmp(path, "palette.glsl") == 0) {
        shadewright_file_provide(file, palette, sizeof palette - 1);
    }
}

int main(void) {
    const shadewright_source source = {"sky.frag", shader, sizeof shader - 1, include, NULL};
    const char *const vulkan[] = {"-DBRIGHTNESS=0.5", "-O"};
    const char *const webgl[] = {"-DBRIGHTNESS=0.5", "--to=glsl", "--glsl-version=300es"};

    shadewright_result *spirv = shadewright_compile(&source, vulkan, 2);
    shadewright_result *glsl = shadewright_compile(&source, webgl, 3);
    const int succeeded = spirv->status == SHADEWRIGHT_SUCCESS && glsl->status == SHADEWRIGHT_SUCCESS;

    fprintf(stderr, "%s%s", spirv->log, glsl->log);
    if (succeeded) {
        const uint32_t *words = spirv->outputs[0]->code;
        printf("%zu bytes of SPIR-V, starting with %#x\n", spirv->outputs[0]->size, (unsigned)words[0]);
        printf("%s", (const char *)glsl->outputs[0]->code);
    }
    shadewright_result_free(spirv);
    shadewright_result_free(glsl);
    return !succeeded;
}
