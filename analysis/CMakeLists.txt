add_library(warpwise_analysis STATIC
  model/concurrent_threads.cpp model/intervals.cpp model/occupancy.cpp model/overview.cpp
  model/place.cpp model/scope.cpp model/units.cpp model/work.cpp
  rules/advice_text.cpp rules/default_stream.cpp rules/language.cpp rules/launch_failure.cpp
  rules/launch_overhead.cpp rules/private_arrays.cpp rules/rules.cpp rules/share.cpp
  stats/range_gpu_time.cpp stats/statistics.cpp
  experiment/comparison.cpp experiment/outcome.cpp experiment/speedup.cpp experiment/subject.cpp
  report/csv_report.cpp report/experiment_text.cpp report/json_report.cpp report/terminal.cpp
  report/text_report.cpp)
target_link_libraries(warpwise_analysis
  PUBLIC warpwise_store nlohmann_json::nlohmann_json
  PRIVATE Boost::headers tomlplusplus::tomlplusplus warpwise_resources)
