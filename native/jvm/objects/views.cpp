#include "native/jvm/objects/views.h"

#include <algorithm>
#include <array>
#include <new>
#include <utility>

#include "native/jvm/base/elements.h"
#include "native/jvm/base/references.h"
#include "native/jvm/base/support.h"
#include "translator/support/format.h"
#include "translator/support/invariant.h"

namespace kernlift::jvm {
namespace {

/// A class of the JDK, which is never unloaded. Null if this JDK lacks it.
jclass FindJdkClass(JNIEnv* env, const std::string& name) {
  const Local<jclass> type(env, env->FindClass(name.c_str()));
  return ClearException(env) ? nullptr : static_cast<jclass>(env->NewWeakGlobalRef(*type));
}

jfieldID FindJdkField(JNIEnv* env, jclass owner, const char* name, const char* descriptor) {
  jfieldID field = owner == nullptr ? nullptr : env->GetFieldID(owner, name, descriptor);
  return ClearException(env) ? nullptr : field;
}

jmethodID FindJdkMethod(JNIEnv* env, jclass owner, const char* name, const char* descriptor) {
  jmethodID method = owner == nullptr ? nullptr : env->GetMethodID(owner, name, descriptor);
  return ClearException(env) ? nullptr : method;
}

struct BufferMembers {
  explicit BufferMembers(JNIEnv* env)
      : type(FindJdkClass(env, "java/nio/Buffer")),
        address(FindJdkField(env, type, "address", "J")),
        capacity(FindJdkField(env, type, "capacity", "I")),
        segment(FindJdkField(env, type, "segment", "Ljava/lang/foreign/MemorySegment;")),
        is_read_only(FindJdkMethod(env, type, "isReadOnly", "()Z")) {
    KL_INVARIANT(address != nullptr && capacity != nullptr && is_read_only != nullptr);
    if (segment == nullptr)
      segment = FindJdkField(env, type, "segment", "Ljdk/internal/access/foreign/MemorySegmentProxy;");
    for (const auto& [name, bytes] : {std::pair{"Byte", 1},
                                      {"Float", 4},
                                      {"Short", 2},
                                      {"Int", 4},
                                      {"Long", 8},
                                      {"Double", 8},
                                      {"Char", 2}})
      element_bytes.emplace_back(FindJdkClass(env, Format("java/nio/{}Buffer", name)), bytes);
  }

  jclass type;
  jfieldID address;
  jfieldID capacity;
  jfieldID segment;  ///< Null before JDK 14.
  jmethodID is_read_only;
  std::vector<std::pair<jclass, uint64_t>> element_bytes;
};

/// All are there from JDK 21 on.
struct SegmentMembers {
  explicit SegmentMembers(JNIEnv* env)
      : type(FindJdkClass(env, "jdk/internal/foreign/NativeMemorySegmentImpl")),
        mapped(FindJdkClass(env, "jdk/internal/foreign/MappedMemorySegmentImpl")),
        session(FindJdkClass(env, "jdk/internal/foreign/MemorySessionImpl")),
        address(FindJdkField(env, type, "min", "J")),
        length(FindJdkField(env, type, "length", "J")),
        is_read_only(FindJdkField(env, type, "readOnly", "Z")),
        scope(FindJdkField(env, type, "scope", "Ljdk/internal/foreign/MemorySessionImpl;")),
        owner(FindJdkField(env, session, "owner", "Ljava/lang/Thread;")),
        acquire(FindJdkMethod(env, session, "acquire0", "()V")),
        release(FindJdkMethod(env, session, "release0", "()V")),
        check(FindJdkMethod(env, session, "checkValidState", "()V")) {}

  bool Covers(JNIEnv* env, jobject segment) const {
    const std::array<const void*, 9> all{mapped, address, length,  is_read_only, scope,
                                         owner,  acquire, release, check};
    return std::ranges::count(all, nullptr) == 0 && env->IsInstanceOf(segment, type) != JNI_FALSE;
  }

  jclass type;
  jclass mapped;
  jclass session;
  jfieldID address;
  jfieldID length;
  jfieldID is_read_only;
  jfieldID scope;
  jfieldID owner;
  jmethodID acquire;
  jmethodID release;
  jmethodID check;
};

const BufferMembers& Buffers(JNIEnv* env) {
  static const BufferMembers kMembers(env);
  return kMembers;
}

const SegmentMembers& Segments(JNIEnv* env) {
  static const SegmentMembers kMembers(env);
  return kMembers;
}

Strong Share(JNIEnv* env, jobject object) {
  jobject global = env->NewGlobalRef(object);
  if (global == nullptr) throw std::bad_alloc();
  return {global, [](jobject shared) {
            if (JNIEnv* current = CurrentEnv()) current->DeleteGlobalRef(shared);
          }};
}

/// Calls a method of a session, and gives the reason if it refuses, or `kUnknown` if the JVM has run out of
/// memory or stack. A pending exception stays as it is.
Barred AskArena(const Strong& arena, jmethodID SegmentMembers::*method) {
  JNIEnv* env = CurrentEnv();
  const Local<jthrowable> pending(env, env->ExceptionOccurred());
  env->ExceptionClear();
  env->CallVoidMethod(arena.get(), Segments(env).*method);
  Barred barred = Barred::kNo;
  if (const Local<jthrowable> thrown(env, env->ExceptionOccurred()); thrown) {
    env->ExceptionClear();
    static jclass closed = FindJdkClass(env, "java/lang/IllegalStateException");
    static jclass error = FindJdkClass(env, "java/lang/Error");
    barred = env->IsInstanceOf(*thrown, closed) != JNI_FALSE ? Barred::kClosed : Barred::kWrongThread;
    if (env->IsInstanceOf(*thrown, error) != JNI_FALSE) barred = Barred::kUnknown;
  }
  if (pending) env->Throw(*pending);
  return barred;
}

}  // namespace

Barred View::BarredNow() const { return arena ? AskArena(arena, &SegmentMembers::check) : Barred::kNo; }

bool View::IsConfined() const {
  JNIEnv* env = CurrentEnv();
  return arena && Local<>(env, env->GetObjectField(arena.get(), Segments(env).owner));
}

ArenaHold::~ArenaHold() {
  for (const Strong& arena : held_) AskArena(arena, &SegmentMembers::release);
}

Barred ArenaHold::Add(const Strong& arena) {
  if (!arena || (!held_.empty() && CurrentEnv()->IsSameObject(held_.back().get(), arena.get()) != JNI_FALSE))
    return Barred::kNo;
  held_.push_back(arena);
  const Barred barred = AskArena(arena, &SegmentMembers::acquire);
  if (barred != Barred::kNo) held_.pop_back();
  if (barred == Barred::kUnknown) throw std::bad_alloc();
  return barred;
}

View ReadView(JNIEnv* env, jobject object, ArenaHold& hold) {
  const BufferMembers& buffers = Buffers(env);
  const bool is_buffer = env->IsInstanceOf(object, buffers.type) != JNI_FALSE;
  View view{.object = Share(env, object)};
  if (is_buffer) {
    const auto element = std::ranges::find_if(buffers.element_bytes, [&](const auto& each) {
      return env->IsInstanceOf(object, each.first) != JNI_FALSE;
    });
    view.extent = {static_cast<uint64_t>(env->GetLongField(object, buffers.address)),
                   static_cast<uint64_t>(env->GetIntField(object, buffers.capacity)) * element->second};
    view.element_bytes = static_cast<size_t>(element->second);
    view.is_writable = Checked(env, env->CallBooleanMethod(object, buffers.is_read_only)) == JNI_FALSE;
    if (buffers.segment == nullptr) return view;
  }
  const Local<> segment(env,
                        is_buffer ? env->GetObjectField(object, buffers.segment) : env->NewLocalRef(object));
  if (!segment) return view;
  const SegmentMembers& segments = Segments(env);
  if (!segments.Covers(env, *segment)) {
    view.extent.barred = Barred::kUnknown;
    return view;
  }
  if (!is_buffer) {
    view.extent = {static_cast<uint64_t>(env->GetLongField(object, segments.address)),
                   static_cast<uint64_t>(env->GetLongField(object, segments.length))};
    view.is_writable = env->GetBooleanField(object, segments.is_read_only) == JNI_FALSE;
  }
  view.may_overreach = env->IsInstanceOf(*segment, segments.mapped) == JNI_FALSE;
  view.arena = Share(env, *Local<>(env, env->GetObjectField(*segment, segments.scope)));
  view.extent.barred = hold.Add(view.arena);
  return view;
}

Arrangement ArrangeViews(std::vector<View>& views) {
  std::vector<Extent> extents(views.size());
  std::ranges::transform(views, extents.begin(), &View::extent);
  Arrangement arranged = Arrange(extents);
  for (size_t i = 0; i < views.size(); ++i) views[i].start = arranged.starts[i];
  return arranged;
}

}  // namespace kernlift::jvm
