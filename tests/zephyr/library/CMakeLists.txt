cmake_minimum_required(VERSION 3.20.0)
find_package(Zephyr REQUIRED HINTS $ENV{ZEPHYR_BASE})
project(monpro_library_tests)

# The test that runs these suites writes vectors.h beside them.
target_sources(app PRIVATE answers.c keys.c sharing.c)
target_compile_options(monpro_drivers PRIVATE -Werror)
