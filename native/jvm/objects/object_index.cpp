#include "native/jvm/objects/object_index.h"

#include <algorithm>
#include <new>

#include "native/jvm/base/primitives.h"
#include "native/jvm/base/support.h"

namespace kernlift::jvm {
namespace {

struct IndexClass {
  explicit IndexClass(JNIEnv* env)
      : type(env, "dev/kernlift/internal/upcall/ObjectIndex"),
        make(Checked(env, env->GetMethodID(*type, "<init>", "()V"))),
        intern(Checked(env, env->GetMethodID(*type, "intern", "(Ljava/lang/Object;)I"))),
        find(Checked(env, env->GetMethodID(*type, "find", "(Ljava/lang/Object;)I"))),
        lengths(Checked(env, env->GetMethodID(*type, "lengthsFrom", "(I)[I"))),
        overlaps(Checked(
            env, env->GetMethodID(*type, "overlaps", "(Ldev/kernlift/internal/upcall/ObjectIndex;)Z"))),
        starts_like(Checked(
            env, env->GetMethodID(*type, "startsLike", "(Ldev/kernlift/internal/upcall/ObjectIndex;)Z"))),
        is_exactly(Checked(env, env->GetMethodID(*type, "isExactly", "([Ljava/lang/Object;)Z"))),
        sort(type.StaticMethod(env, "sort", "([Ljava/lang/Object;[Ljava/lang/Object;[Ljava/lang/Object;)[I")),
        objects(Checked(env, env->GetFieldID(*type, "objects", "[Ljava/lang/Object;"))),
        size(Checked(env, env->GetFieldID(*type, "size", "I"))) {}

  KnownClass type;
  jmethodID make;
  jmethodID intern;
  jmethodID find;
  jmethodID lengths;
  jmethodID overlaps;
  jmethodID starts_like;
  jmethodID is_exactly;
  jmethodID sort;
  jfieldID objects;
  jfieldID size;
};

const IndexClass& TheIndexClass(JNIEnv* env) {
  static const IndexClass known(env);
  return known;
}

/// Makes a global reference, which may be null, refer to another object.
template <typename T>
void Rebind(JNIEnv* env, T& global, jobject object) {
  jobject fresh = env->NewGlobalRef(object);
  if (fresh == nullptr) throw std::bad_alloc();
  if (global != nullptr) env->DeleteGlobalRef(global);
  global = static_cast<T>(fresh);
}

}  // namespace

ObjectIndex::~ObjectIndex() {
  if (index_ != nullptr) env_->DeleteGlobalRef(index_);
  if (objects_ != nullptr) env_->DeleteGlobalRef(objects_);
}

int32_t ObjectIndex::Intern(jobject object) {
  const int32_t number = Checked(env_, env_->CallIntMethod(Made(), TheIndexClass(env_).intern, object));
  // The array is replaced when it is full, at a power of two.
  if (number == size_ && (size_ & (size_ - 1)) == 0) Refresh();
  size_ = std::max(size_, number + 1);
  return number;
}

std::optional<std::vector<ObjectIndex::Place>> ObjectIndex::Sort(jobjectArray array, jobjectArray types,
                                                                 const std::vector<ObjectIndex*>& indices) {
  JNIEnv* env = indices.front()->env_;
  const IndexClass& known = TheIndexClass(env);
  const LocalFrame frame(env);
  jobjectArray twins =
      NewArray(env, "java/lang/Object", indices, [](JNIEnv*, ObjectIndex* index) { return index->Made(); });
  auto* pairs = static_cast<jintArray>(
      Checked(env, env->CallStaticObjectMethod(*known.type, known.sort, array, types, twins)));
  for (ObjectIndex* index : indices) index->Refresh();
  if (pairs == nullptr) return std::nullopt;
  const jsize length = env->GetArrayLength(pairs);
  std::vector<Place> places(static_cast<size_t>(length) / 2);
  ReadElements(env, pairs, Primitive::kInt, {0, length}, places.data());
  return places;
}

int32_t ObjectIndex::Find(jobject object) const {
  return size_ == 0 ? kAbsent : Checked(env_, env_->CallIntMethod(index_, TheIndexClass(env_).find, object));
}

std::vector<int32_t> ObjectIndex::LengthsFrom(int32_t number) const {
  if (number == size_) return {};
  std::vector<int32_t> lengths(static_cast<size_t>(size_ - number));
  const Local<> array(env_,
                      Checked(env_, env_->CallObjectMethod(index_, TheIndexClass(env_).lengths, number)));
  ReadElements(env_, *array, Primitive::kInt, {0, size_ - number}, lengths.data());
  return lengths;
}

bool ObjectIndex::Overlaps(const ObjectIndex& other) const {
  return size_ > 0 && other.size_ > 0 &&
         Checked(env_, env_->CallBooleanMethod(index_, TheIndexClass(env_).overlaps, other.index_)) !=
             JNI_FALSE;
}

bool ObjectIndex::Equals(const ObjectIndex& other) const {
  if (size_ != other.size_) return false;
  return size_ == 0 || Checked(env_, env_->CallBooleanMethod(index_, TheIndexClass(env_).starts_like,
                                                             other.index_)) != JNI_FALSE;
}

bool ObjectIndex::Recall(const Weak& remembered, jobject array) {
  const Local<> index = remembered.Lock(env_);
  if (!index ||
      Checked(env_, env_->CallBooleanMethod(*index, TheIndexClass(env_).is_exactly, array)) == JNI_FALSE) {
    return false;
  }
  Rebind(env_, index_, *index);
  Refresh();
  return true;
}

jobject ObjectIndex::Made() {
  if (index_ == nullptr) {
    const IndexClass& known = TheIndexClass(env_);
    Rebind(env_, index_, *Local<>(env_, Checked(env_, env_->NewObject(*known.type, known.make))));
  }
  return index_;
}

void ObjectIndex::Refresh() {
  const IndexClass& known = TheIndexClass(env_);
  Rebind(env_, objects_, *Local<>(env_, env_->GetObjectField(index_, known.objects)));
  size_ = env_->GetIntField(index_, known.size);
}

}  // namespace kernlift::jvm
