#pragma OPENCL FP_CONTRACT OFF

typedef struct {
  int site, location, item[3], call_count;
  long values[128];
  int calls[64];
} kl_fault_record;

int kl_claim(global kl_fault_record* record, int site) {
  if (atomic_cmpxchg(&record->site, 0, site) == 0) return 1;
  return 0;
}

#ifdef __NV_CL_C_VERSION
#define KL_STOP(flag) asm volatile("exit;"); __builtin_unreachable()
#define KL_HAS_STOPPED(flag) 0
#else
#define KL_STOP(flag) flag = 1
#define KL_HAS_STOPPED(flag) flag
#endif

constant int kl_callers[] = {
  0, 0, -1,
};

void kl_unwind(global kl_fault_record* record, int place, ulong kl_path) {
  int count = 0;
  for (int left = 8 * sizeof kl_path; place >= 0 && count < 64 && kl_callers[place] <= left; ++count) {
    const int bits = kl_callers[place];
    const int call = place + 1 + 2 * (int)(kl_path & ((1 << bits) - 1));
    record->calls[count] = kl_callers[call];
    place = kl_callers[call + 1];
    kl_path >>= bits;
    left -= bits;
  }
  record->call_count = count;
}

__attribute__((noinline))
void kl_fault1_in(global kl_fault_record* record, int site, int location, int x, int y, int z, long value0, int place, ulong kl_path) {
  if (!kl_claim(record, site)) return;
  record->location = location;
  record->item[0] = x;
  record->item[1] = y;
  record->item[2] = z;
  record->values[0] = value0;
  kl_unwind(record, place, kl_path);
}

int kl_gpu_div_int(int a, int b) {
  const uint divisor = max(min(as_uint(b), -as_uint(b)), (uint)(1));
  const uint quotient = min(as_uint(a), -as_uint(a)) / divisor;
  return as_int((a ^ b) < (int)(0) ? -quotient : quotient);
}

typedef struct {
  int kl_failure;
  int kl_global_id0;
  private int* shared_;
  global kl_fault_record* kl_record;
} kl_context;

__attribute__((always_inline))
int local_(int half_) {
  return (int)((uint)half_ >> 1);
}

int divide_(kl_context* kl, ulong kl_path, int a_, int* kl_result1) {
  int kl_int1;
  int kl_location;
  int b_;
  b_ = kl->shared_[0];
  if (!(b_ != 0)) { kl_location = 1; kl_int1 = a_; goto kl_exit0; }
  *kl_result1 = a_ % 7;
  return kl_gpu_div_int(a_, b_);
  kl_exit0: kl_fault1_in(kl->kl_record, 1, kl_location, kl->kl_global_id0, 0, 0, kl_int1, 0, kl_path); KL_STOP(kl->kl_failure); return 0;
}

kernel void run_(
    global int* restrict out_,
    global kl_fault_record* kl_record) {
  int shared_[4];
  long own_[6];
  kl_context kl;
  kl.kl_failure = 0;
  kl.kl_global_id0 = (int)get_global_id(0);
  kl.shared_ = shared_;
  kl.kl_record = kl_record;
  int quotient_, rest_, t1;
  shared_[0] = (int)get_global_id(0);
  own_[(int)get_global_id(0)] = 5L;
  quotient_ = divide_(&kl, 0, 100, &rest_);
  if (KL_HAS_STOPPED(kl.kl_failure)) return;
  t1 = local_(rest_);
  out_[t1] = quotient_;
}
