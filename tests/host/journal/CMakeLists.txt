belay_add_test(journal LIBRARIES belay_journal)

add_library(faulty_disk MODULE faulty_disk.c)
set_target_properties(faulty_disk PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/lib)
target_compile_options(faulty_disk PRIVATE -fno-sanitize=all) # Other programs inherit the preload.
target_link_libraries(faulty_disk PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(test_journal faulty_disk)
