# Builds the C library and the command with Cargo. Install them, or take this folder in with add_subdirectory().
cmake_minimum_required(VERSION 3.21)

get_filename_component(workspace "${CMAKE_CURRENT_SOURCE_DIR}/../.." ABSOLUTE)
file(STRINGS "${workspace}/Cargo.toml" version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" version "${version}")
project(Shadewright VERSION ${version} LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

find_program(SHADEWRIGHT_CARGO cargo REQUIRED)
set(SHADEWRIGHT_CARGO_PROFILE release CACHE STRING "Cargo's profile")
set(SHADEWRIGHT_CARGO_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds")

string(REGEX REPLACE "^dev$" debug folder "${SHADEWRIGHT_CARGO_PROFILE}")
set(_shadewright_bin "${SHADEWRIGHT_CARGO_TARGET_DIR}/${folder}")
set(_shadewright_lib "${_shadewright_bin}")
set(_shadewright_include "${CMAKE_CURRENT_SOURCE_DIR}/include")
include(cmake/ShadewrightTargets.cmake)
include(cmake/ShadewrightShaders.cmake)

# Cargo knows best whether there is work to do.
add_custom_target(shadewright_cargo ALL
  COMMAND "${SHADEWRIGHT_CARGO}" build --locked --package shadewright-capi --package shadewright-cli
          --profile "${SHADEWRIGHT_CARGO_PROFILE}" --target-dir "${SHADEWRIGHT_CARGO_TARGET_DIR}"
  BYPRODUCTS "${_shadewright_command}" "${_shadewright_static}" "${_shadewright_shared}" ${_shadewright_import}
  WORKING_DIRECTORY "${workspace}"
  USES_TERMINAL VERBATIM)
foreach(target IN ITEMS shadewright static shared)
  set_target_properties(Shadewright::${target} PROPERTIES IMPORTED_GLOBAL TRUE)
  add_dependencies(Shadewright::${target} shadewright_cargo)
endforeach()

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/Shadewright")
configure_package_config_file(cmake/ShadewrightConfig.cmake.in ShadewrightConfig.cmake
  INSTALL_DESTINATION "${package_folder}"
  PATH_VARS CMAKE_INSTALL_BINDIR CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(ShadewrightConfigVersion.cmake COMPATIBILITY SameMajorVersion)

# The paths start from the file's own folder, so that the installed tree can move.
file(RELATIVE_PATH pc_include "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(TRANSFORM _shadewright_system PREPEND -l OUTPUT_VARIABLE pc_system)
list(JOIN pc_system " " pc_system)
configure_file(shadewright.pc.in shadewright.pc @ONLY)

install(PROGRAMS "${_shadewright_command}" TYPE BIN)
install(FILES "${_shadewright_static}" ${_shadewright_import} TYPE LIB)
if(WIN32)
  install(PROGRAMS "${_shadewright_shared}" TYPE BIN)
else()
  install(PROGRAMS "${_shadewright_shared}" TYPE LIB)
endif()
install(FILES include/shadewright.h TYPE INCLUDE)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/shadewright.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
install(FILES
  "${CMAKE_CURRENT_BINARY_DIR}/ShadewrightConfig.cmake" "${CMAKE_CURRENT_BINARY_DIR}/ShadewrightConfigVersion.cmake"
  cmake/ShadewrightTargets.cmake cmake/ShadewrightShaders.cmake
  DESTINATION "${package_folder}")
