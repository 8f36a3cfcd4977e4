#include "native/jni/object_index.h"

#include <algorithm>
#include <new>

#include "native/jni/support.h"

namespace kernlift::jni {
namespace {

constexpr size_t kFirstBuckets = 128;
constexpr size_t kMaxBuckets = size_t{1} << 31;

struct Jdk {
  explicit Jdk(JNIEnv* env)
      : object(env, "java/lang/Object"),
        system(env, "java/lang/System"),
        identity_hash(system.StaticMethod(env, "identityHashCode", "(Ljava/lang/Object;)I")),
        copy(system.StaticMethod(env, "arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V")) {}

  KnownClass object;
  KnownClass system;
  jmethodID identity_hash;
  jmethodID copy;
};

const Jdk& TheJdk(JNIEnv* env) {
  static const Jdk jdk(env);
  return jdk;
}

}  // namespace

uint32_t IdentityHashOf(JNIEnv* env, jobject object) {
  const Jdk& jdk = TheJdk(env);
  return static_cast<uint32_t>(
      Checked(env, env->CallStaticIntMethod(*jdk.system, jdk.identity_hash, object)));
}

ObjectIndex::~ObjectIndex() {
  if (objects_ != nullptr) env_->DeleteGlobalRef(objects_);
}

int32_t ObjectIndex::Intern(jobject object) {
  if (2 * hashes_.size() == buckets_.size()) Grow();
  const uint32_t hash = IdentityHashOf(env_, object);
  int32_t& number = buckets_[Probe(object, hash)];
  if (number == kAbsent) {
    env_->SetObjectArrayElement(objects_, size(), object);
    CheckJava(env_);
    number = size();
    hashes_.push_back(hash);
  }
  return number;
}

int32_t ObjectIndex::Find(jobject object) const {
  return hashes_.empty() ? kAbsent : buckets_[Probe(object, IdentityHashOf(env_, object))];
}

bool ObjectIndex::Overlaps(const ObjectIndex& other) const {
  if (size() > other.size()) return other.Overlaps(*this);
  for (int32_t number = 0; number < size(); ++number) {
    if (other.buckets_[other.Probe(*At(number), hashes_[static_cast<size_t>(number)])] != kAbsent)
      return true;
  }
  return false;
}

bool ObjectIndex::Recall(const Memo& memo, jobject array) {
  static const KnownClass kIdentities(env_, "dev/kernlift/internal/Identities");
  static jmethodID are_same =
      kIdentities.StaticMethod(env_, "areSame", "([Ljava/lang/Object;[Ljava/lang/Object;I)Z");
  const Local<> objects = memo.objects.Lock(env_);
  const auto count = static_cast<jint>(memo.hashes.size());
  if (!objects || Checked(env_, env_->CallStaticBooleanMethod(*kIdentities, are_same, array, *objects,
                                                              count)) == JNI_FALSE) {
    return false;
  }
  objects_ = static_cast<jobjectArray>(env_->NewGlobalRef(*objects));
  if (objects_ == nullptr) throw std::bad_alloc();
  hashes_ = memo.hashes;
  buckets_ = memo.buckets;
  return true;
}

size_t ObjectIndex::Probe(jobject object, uint32_t hash) const {
  const size_t mask = buckets_.size() - 1;
  for (size_t bucket = hash & mask;; bucket = (bucket + 1) & mask) {
    const int32_t number = buckets_[bucket];
    if (number == kAbsent) return bucket;
    if (hashes_[static_cast<size_t>(number)] == hash &&
        env_->IsSameObject(*At(number), object) != JNI_FALSE) {
      return bucket;
    }
  }
}

void ObjectIndex::Grow() {
  if (buckets_.size() == kMaxBuckets) throw std::bad_alloc();
  const Jdk& jdk = TheJdk(env_);
  const size_t count = std::max(kFirstBuckets, 2 * buckets_.size());
  const Local<> larger(
      env_, Checked(env_, env_->NewObjectArray(static_cast<jsize>(count / 2), *jdk.object, nullptr)));
  if (objects_ != nullptr) {
    env_->CallStaticVoidMethod(*jdk.system, jdk.copy, objects_, 0, *larger, 0, size());
    CheckJava(env_);
    env_->DeleteGlobalRef(objects_);
  }
  objects_ = static_cast<jobjectArray>(env_->NewGlobalRef(*larger));
  if (objects_ == nullptr) throw std::bad_alloc();
  buckets_.assign(count, kAbsent);
  for (size_t number = 0; number < hashes_.size(); ++number) {
    size_t bucket = hashes_[number] & (count - 1);
    while (buckets_[bucket] != kAbsent) bucket = (bucket + 1) & (count - 1);
    buckets_[bucket] = static_cast<int32_t>(number);
  }
}

}  // namespace kernlift::jni
