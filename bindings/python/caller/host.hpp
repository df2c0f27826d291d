// The caller's side of cuseal/host.h, for one call of a PyTorch extension.
#pragma once

#include "allocator.hpp"

#include <cuseal/host.h>

#include <string>

namespace cuseal::caller {

class Host final : public Allocator, cuseal_host {  // NOLINT(misc-multiple-inheritance)
 public:
  Host(const Framework* framework, cuseal_stream stream, std::shared_ptr<Stream> own,
       PyObject* given);

  cuseal_context context() override;
  void rethrow_failure(const std::string& function) override;
  Object take_array(cuseal_value& result) override;
  // May throw, if warnings are errors.
  void issue_warnings();

 private:
  struct Report {
    std::string kind;
    std::string message;
  };

  // Runs a step for the library, with the GIL. What it raises waits for rethrow_failure.
  template <class Result, class Step>
  static Result serve(cuseal_host* host, Result failed, const Step& step) noexcept;

  std::int64_t answer(int question, std::int64_t subject);
  Object to_view(cuseal_value& result);

  std::vector<Report> warnings_;
  std::optional<Report> failure_;
  std::vector<std::pair<const void*, Object>> views_;  // By their identities.
  PyThreadState* paused_ = nullptr;
};

}  // namespace cuseal::caller
