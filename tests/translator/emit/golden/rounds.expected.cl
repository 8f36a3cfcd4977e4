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

void kl_fault1(global kl_fault_record* record, int site, int location, int x, int y, int z, long value0) {
  if (!kl_claim(record, site)) return;
  record->location = location;
  record->item[0] = x;
  record->item[1] = y;
  record->item[2] = z;
  record->values[0] = value0;
}

typedef struct {
  int kl_failure;
  int kl_word0;
  int kl_global_id0;
  int kl_local_id0;
  global int* data_;
  local int* tile_;
  private int* sum_kept_;
  private int* k_kept_;
  private int* total_kept_;
  global kl_fault_record* kl_record;
} kl_context;

__attribute__((always_inline))
int one_round_(kl_context* kl, int step_) {
  int kl_int1;
  int kl_location;
  int total_, k_, sum_, index_;
  if (step_ < 1) {
    k_ = 0;
    sum_ = 0;
  } else {
    if (step_ < 2) {
      total_ = (int)((uint)kl->sum_kept_[0] + kl->tile_[kl->kl_local_id0 ^ 1]);
      kl->total_kept_[0] = total_;
      return 2;
    }
    k_ = (int)((uint)kl->k_kept_[0] + 1);
    sum_ = kl->total_kept_[0];
  }
  kl->k_kept_[0] = k_;
  kl->sum_kept_[0] = sum_;
  if (k_ < 3) {
    index_ = (int)((uint)kl->kl_global_id0 + k_);
    if (!((uint)index_ < (uint)kl->kl_word0)) { kl_location = -1; kl_int1 = index_; goto kl_exit0; }
    kl->tile_[kl->kl_local_id0] = kl->data_[index_];
    return 1;
  }
  kl->data_[kl->kl_global_id0] = sum_;
  return -1;
  kl_exit0: kl_fault1(kl->kl_record, 1, kl_location, kl->kl_global_id0, 0, 0, kl_int1); kl->kl_failure = 1; return 0;
}

__attribute__((reqd_work_group_size(16, 1, 1)))
kernel void run_(
    global int* data_,
    int kl_word0,
    global kl_fault_record* kl_record) {
  local int tile_[16] __attribute__((aligned(16)));
  int sum_kept_[1];
  int k_kept_[1];
  int total_kept_[1];
  kl_context kl;
  kl.kl_failure = 0;
  kl.kl_word0 = kl_word0;
  kl.kl_global_id0 = (int)get_global_id(0);
  kl.kl_local_id0 = (int)get_local_id(0);
  kl.data_ = data_;
  kl.tile_ = tile_;
  kl.sum_kept_ = sum_kept_;
  kl.k_kept_ = k_kept_;
  kl.total_kept_ = total_kept_;
  kl.kl_record = kl_record;
  local int kl_stop[2];
  if ((get_local_id(0) | get_local_id(1) | get_local_id(2)) == 0) kl_stop[0] = kl_stop[1] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int kl_step = 0, kl_round = 0;; kl_round ^= 1) {
    kl_step = one_round_(&kl, kl_step);
    if (kl.kl_failure) atomic_xchg(&kl_stop[kl_round], 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (kl_stop[kl_round] | (kl_step == -1)) return;
  }
}
