add_library(sinter_bridge MODULE numpy/bridge.cpp)
target_link_libraries(sinter_bridge PRIVATE sinter sinter_runtime_headers)
sinter_warnings(sinter_bridge)
