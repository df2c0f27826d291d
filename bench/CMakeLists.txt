add_executable(bench_plot plot.cpp)
target_link_libraries(bench_plot PRIVATE cuseal::cuseal)
