add_executable(oci-sign tools/oci_sign.cpp)
target_link_libraries(oci-sign PRIVATE adapters_oci)
set_target_properties(oci-sign PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
