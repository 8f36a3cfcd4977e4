#include "native/driver/icd_files.h"

#include <algorithm>

#include "native/driver/codes.h"
#include "native/driver/text.h"
#include "native/os/os.h"
#include "translator/support/format.h"

namespace kernlift::driver {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

bool IsUtf16(std::string_view bytes) {
  return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF") || bytes.find('\0') < 2;
}

/// The first line that is neither blank nor a comment, without what editors and people put around it.
std::string IntendedName(std::string text) {
  if (IsUtf16(text)) std::erase_if(text, [](char c) { return c == '\0' || c == '\xFE' || c == '\xFF'; });
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  for (text = Trim(text); text.starts_with('#');) {
    text = Trim(text.substr(std::min(text.find('\n'), text.size())));
  }
  const std::string name = Trim(text.substr(0, text.find_first_of(std::string_view("\r\n\0", 3))));
  const bool is_quoted = name.size() > 2 && Contains("\"'", name.substr(0, 1)) && name.back() == name.front();
  return is_quoted ? name.substr(1, name.size() - 2) : name;
}

std::string_view DescribeStrayBytes(std::string_view bytes, std::string_view first_line) {
  if (IsUtf16(bytes)) return "is saved as UTF-16";
  if (bytes.starts_with(kByteOrderMark)) return "starts with a byte-order mark (BOM)";
  if (Trim(first_line).empty()) return "starts with a blank line";
  if (Trim(first_line).starts_with('#')) return "starts with a comment";
  if (Contains(first_line, "\r")) return "has a carriage return (CRLF line ends)";
  return Trim(first_line) != first_line ? "has spaces around the library's name"
                                        : "has quotes around the library's name";
}

IcdEntry ReadIcdFile(const std::string& file) {
  const auto malformed = [&](std::string_view what, std::string remedy) {
    return Finding(codes::kMalformedIcdFile, Format("{} {}", file, what), std::move(remedy));
  };
  const std::optional<std::string> bytes = ReadStart(file);
  if (!bytes) {
    return {
        file, "",
        malformed("cannot be read", Format("If it is a file, run `sudo chmod a+r {}`. If it is a folder or a "
                                           "broken link, remove it and reinstall the driver.",
                                           ShellWord(file)))};
  }
  const std::string name = IntendedName(*bytes);
  if (name.empty()) return {file, "", malformed("names no library", "Reinstall its driver, or remove it.")};
  const std::string first_line = bytes->substr(0, bytes->find_first_of(std::string_view("\n\0", 2)));
  if (first_line == name) return {file, name};
  return {file, name,
          malformed(Format("{}, and the loader takes its first line, byte for byte, for the library's name",
                           DescribeStrayBytes(*bytes, first_line)),
                    Format("Run `echo {} | sudo tee {}`.", ShellWord(name), ShellWord(file)))};
}

/// OCL_ICD_VENDORS may name a folder, an ICD file or a library.
std::vector<IcdEntry> ReadVendorsVariable(const std::string& variable, const std::string& default_folder) {
  const std::string value = os::Environment(variable.c_str());
  if (IsFolder(value)) {
    std::vector<IcdEntry> entries = ReadVendorsFolder(value);
    // An empty folder is to blame only where it takes drivers away.
    const bool hides_all = entries.empty() && os::Environment(kFilenamesVariable).empty() &&
                           !ReadVendorsFolder(default_folder).empty();
    if (!hides_all) return entries;
  }
  if (variable == "OCL_ICD_VENDORS" && Trim(value) == value && !IsFolder(value)) {
    const std::string sibling = default_folder + "/" + value;
    if (value.ends_with(".icd") && !Contains(value, "/") && Exists(sibling)) return {ReadIcdFile(sibling)};
    if (value.ends_with(".icd") && Exists(value)) return {ReadIcdFile(value)};
    if (Contains(FileName(value), ".so")) return {{variable, value}};
  }
  std::string_view fault = "is no folder of ICD files";
  if (Trim(value) != value) fault = "has spaces or a line end around it";
  if (IsFolder(value)) fault = "holds no ICD file";
  return {
      {variable, "",
       Finding(codes::kNoVendorsFolder,
               Format("{} is \"{}\", which {}, so the loader finds no driver", variable, Trim(value), fault),
               Format("Correct {0}, or run `unset {0}` to use {1}.", variable, default_folder))}};
}

}  // namespace

std::string_view VendorsVariable() {
  for (const char* name : {"OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"}) {
    if (!os::Environment(name).empty()) return name;
  }
  return "";
}

bool IsLoaderName(const std::string& file) { return FileName(file).starts_with("libOpenCL"); }

std::string DefaultVendorsFolder(const Host& host, const std::string& loader) {
  constexpr std::string_view kFolder = "/etc/OpenCL/vendors";
  // A loader that is built for a prefix of its own, as conda's is, looks there.
  const std::string prefix = FolderOf(FolderOf(RealPath(loader)));
  const std::string own = prefix + std::string(kFolder);
  return prefix.size() > 1 && IsFolder(own) ? own : host.Path(kFolder);
}

std::vector<IcdEntry> ReadVendorsFolder(const std::string& folder) {
  std::vector<IcdEntry> entries;
  for (const std::string& file : ListFolder(folder)) {
    const std::string name = Lower(FileName(file));
    if (!name.ends_with(".icd") && !name.ends_with(".icd.txt")) continue;
    IcdEntry& entry = entries.emplace_back(ReadIcdFile(file));
    if (file.ends_with(".icd")) continue;
    entry.fault =
        Finding(codes::kMalformedIcdFile, Format("{} is ignored, since its name does not end in .icd", file),
                Format("Run `sudo mv {} {}`.", ShellWord(file),
                       ShellWord(FolderOf(file) + "/" + name.substr(0, name.rfind(".icd") + 4))));
  }
  return entries;
}

std::vector<IcdEntry> ReadIcdEntries(const Host& host, const std::string& loader) {
  const std::string folder = DefaultVendorsFolder(host, loader);
  const std::string variable(VendorsVariable());
  std::vector<IcdEntry> entries =
      variable.empty() ? ReadVendorsFolder(folder) : ReadVendorsVariable(variable, folder);
  for (const std::string& library : SplitPaths(os::Environment(kFilenamesVariable))) {
    entries.push_back({kFilenamesVariable, library});
  }
  return entries;
}

}  // namespace kernlift::driver
