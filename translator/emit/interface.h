#pragma once

#include <map>
#include <string>
#include <vector>

#include "translator/emit/listing.h"
#include "translator/emit/namer.h"
#include "translator/emit/usage.h"
#include "translator/ir/ir.h"
#include "translator/types/launch.h"

namespace kernlift::emit {

/// How a program's inputs arrive and how each function reaches them: the kernel's parameters and arrays, and
/// the context, which holds whatever the other functions use. It also names the functions.
class Interface {
 public:
  Interface(const ir::Module& module, const Usage& usage, const Target& device, bool stops_after_fault);

  /// Fails if the parameters are too many even with every scalar in a buffer.
  Result<std::vector<Parameter>> Parameters() const;

  const Namer& namer() const { return namer_; }
  const std::string& NameOf(ir::FunctionId function) const { return function_names_[function]; }
  /// The text that gives an input in use to the function `reader`.
  std::string Read(Input input, ir::FunctionId reader) const;

  /// The context as a parameter, and as an argument or a pointer.
  static constexpr std::string_view kContextParameter = "kl_context* kl";
  static std::string ContextIn(ir::FunctionId function);
  /// The context's member that is not zero once the item has faulted in a function.
  static std::string FailureIn(ir::FunctionId function);

  void DeclareContext(Listing& listing) const;
  /// Opens the kernel function, declares its arrays and fills the context.
  void OpenKernel(Listing& listing) const;

 private:
  struct Entry {
    std::string name;
    std::string type;
    std::string value;  ///< In the kernel function.
  };

  Entry Describe(Input input);
  void ChooseParameters();
  void FillContext(Listing& listing) const;
  bool IsArrayInContext(Input input) const;
  std::string ArrayDeclaration(Input input) const;
  bool HasContext() const { return usage_.functions[ir::kKernelFunction].needs_context; }

  const ir::Module& module_;
  const Usage& usage_;
  size_t max_parameters_;
  bool stops_after_fault_;
  Namer namer_;
  IdVector<ir::FunctionId, std::string> function_names_;
  std::map<Input, Entry> entries_;
  std::vector<Parameter> parameters_;
  std::vector<std::string> declarations_;  ///< One for each parameter.
  std::vector<Input> spilled_;
};

}  // namespace kernlift::emit
