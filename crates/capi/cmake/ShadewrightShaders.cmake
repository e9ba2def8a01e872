# shadewright_add_shaders(<target> SOURCES <file>...
#   [TO spv|glsl|hlsl|wgsl] [OUTPUT_DIRECTORY <folder>] [OUTPUTS <variable>]
#   [DEFINES <name[=value]>...] [INCLUDE_DIRECTORIES <folder>...] [FLAGS <flag>...])
#
# Compiles each source, and again whenever it or a file that it includes changes. `lit.frag` gives `lit.frag.spv`, by
# default in the current binary folder. If <target> exists, it depends on the outputs; if not, it is made, and built by
# default. <variable> gets their paths.

cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

function(shadewright_add_shaders target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "TO;OUTPUT_DIRECTORY;OUTPUTS" "SOURCES;DEFINES;INCLUDE_DIRECTORIES;FLAGS")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
    message(FATAL_ERROR "shadewright_add_shaders() takes a target, and then SOURCES and its other keywords")
  endif()
  if(NOT arg_TO)
    set(arg_TO spv)
  endif()
  get_filename_component(folder "./" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  if(arg_OUTPUT_DIRECTORY)
    get_filename_component(folder "${arg_OUTPUT_DIRECTORY}" ABSOLUTE BASE_DIR "${folder}")
  endif()

  list(TRANSFORM arg_DEFINES PREPEND -D OUTPUT_VARIABLE flags)
  foreach(include IN LISTS arg_INCLUDE_DIRECTORIES)
    get_filename_component(include "${include}" ABSOLUTE)
    list(APPEND flags "-I${include}")
  endforeach()

  set(outputs "")
  foreach(source IN LISTS arg_SOURCES)
    get_filename_component(source "${source}" ABSOLUTE)
    get_filename_component(name "${source}" NAME)
    set(output "${folder}/${name}.${arg_TO}")
    if(output IN_LIST outputs)
      message(FATAL_ERROR "Two sources are named ${name}; give each a call with its own OUTPUT_DIRECTORY")
    endif()
    add_custom_command(
      OUTPUT "${output}"
      COMMAND Shadewright::shadewright compile "${source}" --to "${arg_TO}" -o "${folder}/" --depfile "${output}.d"
              ${flags} ${arg_FLAGS}
      DEPENDS "${source}" Shadewright::shadewright
      DEPFILE "${output}.d"
      COMMENT "Compiling ${name}"
      VERBATIM)
    list(APPEND outputs "${output}")
  endforeach()

  if(TARGET ${target})
    string(MD5 hash "${outputs}")
    string(SUBSTRING "${hash}" 0 8 hash)
    add_custom_target(${target}_shaders_${hash} DEPENDS ${outputs})
    add_dependencies(${target} ${target}_shaders_${hash})
  else()
    add_custom_target(${target} ALL DEPENDS ${outputs})
  endif()
  if(arg_OUTPUTS)
    set(${arg_OUTPUTS} "${outputs}" PARENT_SCOPE)
  endif()
endfunction()

cmake_policy(POP)
