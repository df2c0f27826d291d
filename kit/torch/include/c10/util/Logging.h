// Messages and checks that are written as a stream: LOG(WARNING) << x, or CHECK(x) << "why".
#pragma once

#include <c10/util/Exception.h>

#include <cstdio>

// The lowest severity that is printed.
inline int FLAGS_caffe2_log_level = 1;

namespace c10 {

inline constexpr int GLOG_INFO = 0;
inline constexpr int GLOG_WARNING = 1;
inline constexpr int GLOG_ERROR = 2;
inline constexpr int GLOG_FATAL = 3;

namespace detail {

// `Logger & line` ends a line once all its parts are written, since << binds more tightly.
struct Logger {
  void operator&(const std::ostream& line) const {
    const std::string message =
        str(place, "] ", static_cast<const std::ostringstream&>(line).str());
    if (severity == GLOG_FATAL) throw Error(message);
    if (severity >= FLAGS_caffe2_log_level) (void)std::fprintf(stderr, "[%s\n", message.c_str());
  }

  int severity;
  const char* place;
};

}  // namespace detail
}  // namespace c10

#define CUSEAL_TORCH_LOG(severity, condition)                                            \
  !(condition) ? (void)0                                                                 \
               : ::c10::detail::Logger{severity, __FILE__ ":" C10_STRINGIZE(__LINE__)} & \
                     ::std::ostringstream().flush()

#define LOG(severity) CUSEAL_TORCH_LOG(::c10::GLOG_##severity, true)
#define LOG_IF(severity, condition) CUSEAL_TORCH_LOG(::c10::GLOG_##severity, condition)
#define VLOG(level) CUSEAL_TORCH_LOG(-(level), true)
#ifndef CHECK
#define CHECK(condition) LOG_IF(FATAL, !(condition)) << "Check failed: " #condition " "
#endif

#define CUSEAL_TORCH_COMPARE(left, relation, right)                                               \
  LOG_IF(FATAL, !((left)relation(right))) << "Check failed: " #left " " #relation " " #right " (" \
                                          << (left) << " vs. " << (right) << "). "
#define TORCH_CHECK_EQ(left, right) CUSEAL_TORCH_COMPARE(left, ==, right)
#define TORCH_CHECK_NE(left, right) CUSEAL_TORCH_COMPARE(left, !=, right)
#define TORCH_CHECK_LT(left, right) CUSEAL_TORCH_COMPARE(left, <, right)
#define TORCH_CHECK_LE(left, right) CUSEAL_TORCH_COMPARE(left, <=, right)
#define TORCH_CHECK_GT(left, right) CUSEAL_TORCH_COMPARE(left, >, right)
#define TORCH_CHECK_GE(left, right) CUSEAL_TORCH_COMPARE(left, >=, right)
