cmake_minimum_required(VERSION 3.21)
project(ShadewrightExamples C CXX)

find_package(Shadewright 0.1 REQUIRED)

add_executable(compile compile.c)
target_compile_features(compile PRIVATE c_std_99)
target_link_libraries(compile PRIVATE Shadewright::shared)

add_executable(pipeline pipeline.cpp)
target_compile_features(pipeline PRIVATE cxx_std_17)
target_link_libraries(pipeline PRIVATE Shadewright::static)

shadewright_add_shaders(shaders SOURCES ../lit.vert ../lit.frag DEFINES ALPHA_TEST FLAGS -O OUTPUT_DIRECTORY shaders)
