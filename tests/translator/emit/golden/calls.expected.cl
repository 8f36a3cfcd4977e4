#pragma OPENCL FP_CONTRACT OFF

typedef struct {
  int site, location, item[3], call_count;
  long values[128];
  int calls[64];
} kl_fault_record;

void kl_called_from(global kl_fault_record* record, int failure, int location) {
  if (failure == 2 && record->call_count < 64) record->calls[record->call_count++] = location;
}

int kl_fault1(global kl_fault_record* record, int site, int location, int x, int y, int z, long value0) {
  if (atomic_cmpxchg(&record->site, 0, site + 1) != 0) return 1;
  record->location = location;
  record->item[0] = x;
  record->item[1] = y;
  record->item[2] = z;
  record->values[0] = value0;
  return 2;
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

int divide_(kl_context* kl, int a_, int* kl_result1) {
  int b_ = kl->shared_[0];
  if (!(b_ != 0)) { kl->kl_failure = kl_fault1(kl->kl_record, 0, 1, kl->kl_global_id0, 0, 0, a_); return 0; }
  *kl_result1 = a_ % 7;
  return kl_gpu_div_int(a_, b_);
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
  int rest_;
  shared_[0] = (int)get_global_id(0);
  own_[(int)get_global_id(0)] = 5L;
  int quotient_ = divide_(&kl, 100, &rest_);
  if (kl.kl_failure) { kl_called_from(kl_record, kl.kl_failure, 0); return; }
  int t1 = local_(rest_);
  out_[t1] = quotient_;
}
