#include "translator/support/diagnostic.h"

#include "translator/support/format.h"

namespace kernlift {
namespace {

std::string Place(const Frame& frame) {
  if (frame.file.empty()) return "Unknown Source";
  return frame.line > 0 ? Format("{}:{}", frame.file, frame.line) : frame.file;
}

}  // namespace

std::vector<Frame> AsStackTrace(std::vector<Frame> path) {
  std::erase_if(path, [](const Frame& frame) { return frame.is_inlined; });
  for (Frame& frame : path) {
    if (frame.traced_line > 0)
      frame = {frame.traced_class, frame.method, frame.traced_file, frame.traced_line};
  }
  return path;
}

std::string ToString(const Frame& frame) {
  return Format("{}.{}({})", frame.class_name, frame.method, Place(frame));
}

std::string ToString(const Diagnostic& diagnostic) {
  std::string text;
  if (!diagnostic.path.empty() && !diagnostic.path[0].file.empty()) text = Place(diagnostic.path[0]) + ": ";
  text += Format("error[KL{}]: {}\n", static_cast<int>(diagnostic.code), diagnostic.cause);
  for (const Frame& frame : diagnostic.path) text += Format("  at {}\n", ToString(frame));
  if (!diagnostic.device.empty()) text += Format("  device: {}\n", diagnostic.device);
  if (!diagnostic.source_file.empty()) text += Format("  source: {}\n", diagnostic.source_file);
  if (!diagnostic.log.empty()) text += Format("  log: {}\n", diagnostic.log);
  return text + Format("  remedy: {}\n", diagnostic.remedy);
}

}  // namespace kernlift
