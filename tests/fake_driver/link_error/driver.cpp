extern "C" void* FakeRuntimeFunction();

extern "C" [[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* /*name*/) {
  return FakeRuntimeFunction();
}
