extern "C" [[gnu::visibility("default")]] void* FakeRuntimeFunction() { return nullptr; }
