/* Cooperative groups: the grid, the block, tiles of a warp, and any set of a warp's lanes. */
#pragma once
#pragma clang system_header

#include "cuda_runtime.h"

#define __KILN_METHOD(declaration, ...) \
    __KILN_DEVICE declaration           \
    {                                   \
        return __VA_ARGS__;             \
    }

namespace cooperative_groups
{

namespace details
{
__KILN_METHOD(unsigned lane(), __nvvm_read_ptx_sreg_laneid())
__KILN_METHOD(unsigned block_size(), blockDim.x *blockDim.y *blockDim.z)
__KILN_METHOD(unsigned block_rank(),
              (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x)
__KILN_METHOD(unsigned tile_lanes(unsigned size), ~0U >> (32 - size) << (lane() & -size))
__device__ void grid_sync(); /* which is refused */
} // namespace details

/* The block, or some lanes of one warp. */
class thread_group
{
  public:
    __KILN_DEVICE thread_group(bool is_block, unsigned lanes) : is_block(is_block), lanes(lanes)
    {
    }
    __KILN_METHOD(void sync() const, is_block ? __syncthreads() : __syncwarp(lanes))
    __KILN_METHOD(unsigned size() const, is_block ? details::block_size() : __popc(lanes))
    __KILN_METHOD(unsigned num_threads() const, size())
    __KILN_METHOD(unsigned thread_rank() const,
                  is_block ? details::block_rank() : __popc(lanes & ((1U << details::lane()) - 1)))
    __KILN_METHOD(unsigned __tile_lanes(unsigned size) const,
                  is_block ? details::tile_lanes(size)
                           : __match_any_sync(lanes, thread_rank() / size))

  protected:
    bool is_block;
    unsigned lanes;
};

class thread_block : public thread_group
{
  public:
    __KILN_DEVICE thread_block() : thread_group(true, 0)
    {
    }
    static __KILN_METHOD(dim3 group_index(), blockIdx);
    static __KILN_METHOD(dim3 thread_index(), threadIdx);
    static __KILN_METHOD(dim3 group_dim(), blockDim);
    static __KILN_METHOD(dim3 dim_threads(), blockDim);
};

class grid_group
{
    typedef unsigned long long count;

  public:
    static __KILN_METHOD(bool is_valid(), false); /* as after any launch that is not cooperative */
    static __KILN_METHOD(void sync(), details::grid_sync());
    static __KILN_METHOD(dim3 dim_blocks(), gridDim);
    static __KILN_METHOD(dim3 group_dim(), gridDim);
    static __KILN_METHOD(dim3 block_index(), blockIdx);
    static __KILN_METHOD(count num_blocks(), (count)gridDim.x *gridDim.y *gridDim.z);
    static __KILN_METHOD(count block_rank(),
                         ((count)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x);
    static __KILN_METHOD(count size(), num_blocks() * details::block_size());
    static __KILN_METHOD(count num_threads(), size());
    static __KILN_METHOD(count thread_rank(),
                         block_rank() * details::block_size() + details::block_rank());
};

/* Any lanes of a warp. Ranks and ballots count its members alone. */
class coalesced_group : public thread_group
{
  public:
    __KILN_DEVICE explicit coalesced_group(unsigned lanes) : thread_group(false, lanes)
    {
    }
    template <class T>
    __KILN_METHOD(T shfl(T value, unsigned rank) const,
                  __kiln_shfl(lanes, value, __fns(lanes, 0, rank % size() + 1), 32));
    template <class T>
    __KILN_METHOD(T shfl_up(T value, unsigned by) const,
                  shfl(value, thread_rank() - (by <= thread_rank() ? by : 0)));
    template <class T>
    __KILN_METHOD(T shfl_down(T value, unsigned by) const,
                  shfl(value, thread_rank() + (by < size() - thread_rank() ? by : 0)));
    __KILN_METHOD(int any(int vote) const, __any_sync(lanes, vote));
    __KILN_METHOD(int all(int vote) const, __all_sync(lanes, vote));
    __KILN_METHOD(unsigned ballot(int vote) const, as_ranks(__ballot_sync(lanes, vote)));
    template <class T>
    __KILN_METHOD(unsigned match_any(T value) const, as_ranks(__match_any_sync(lanes, value)));
    template <class T>
    __KILN_METHOD(unsigned match_all(T value, int &all) const,
                  as_ranks(__match_all_sync(lanes, value, &all)));
    template <class T>
    __KILN_METHOD(coalesced_group __with_label(T label) const,
                  coalesced_group(__match_any_sync(lanes, label)));

  private:
    __KILN_DEVICE unsigned as_ranks(unsigned some) const
    {
        unsigned ranks = 0;
        for (; some; some &= some - 1)
            ranks |= 1U << __popc(lanes & ((some & -some) - 1));
        return ranks;
    }
};

template <unsigned Size, class Parent = void> class thread_block_tile;

template <unsigned Size> class thread_block_tile<Size, void> : public coalesced_group
{
    static_assert(Size && Size <= 32 && !(Size & (Size - 1)),
                  "Kiln's tiles have 1, 2, 4, 8, 16 or 32 threads");
    unsigned place, tiles;

  public:
    __KILN_DEVICE thread_block_tile(unsigned parent_rank, unsigned parent_size)
        : coalesced_group(details::tile_lanes(Size)), place(parent_rank / Size),
          tiles((parent_size + Size - 1) / Size)
    {
    }
    static __KILN_METHOD(constexpr unsigned size(), Size);
    static __KILN_METHOD(constexpr unsigned num_threads(), Size);
    static __KILN_METHOD(unsigned thread_rank(), details::block_rank() % Size);
    __KILN_METHOD(unsigned meta_group_rank() const, place);
    __KILN_METHOD(unsigned meta_group_size() const, tiles);

    template <class T>
    __KILN_METHOD(T shfl(T value, int rank) const, __kiln_shfl(lanes, value, rank, Size));
    template <class T>
    __KILN_METHOD(T shfl_up(T value, unsigned by) const, __kiln_shfl_up(lanes, value, by, Size));
    template <class T>
    __KILN_METHOD(T shfl_down(T value, unsigned by) const,
                  __kiln_shfl_down(lanes, value, by, Size));
    template <class T>
    __KILN_METHOD(T shfl_xor(T value, unsigned bits) const,
                  __kiln_shfl_xor(lanes, value, bits, Size));
    __KILN_METHOD(unsigned ballot(int vote) const,
                  __ballot_sync(lanes, vote) >> (details::lane() & -Size));
};

template <unsigned Size, class Parent> class thread_block_tile : public thread_block_tile<Size>
{
    using thread_block_tile<Size>::thread_block_tile;
};

__KILN_METHOD(thread_block this_thread_block(), {});
__KILN_METHOD(grid_group this_grid(), {});
__KILN_METHOD(thread_block_tile<1> this_thread(), {0, 1});
__KILN_METHOD(coalesced_group coalesced_threads(), coalesced_group(__activemask()));

template <unsigned Size, class Parent>
__KILN_METHOD(auto tiled_partition(const Parent &parent),
              thread_block_tile<Size, Parent>(parent.thread_rank(), parent.size()));
__KILN_METHOD(thread_group tiled_partition(const thread_group &parent, unsigned size),
              {false, parent.__tile_lanes(size)});
__KILN_METHOD(coalesced_group tiled_partition(const coalesced_group &parent, unsigned size),
              parent.__with_label(parent.thread_rank() / size));
template <class Label>
__KILN_METHOD(coalesced_group labeled_partition(const coalesced_group &parent, Label label),
              parent.__with_label(label));
__KILN_METHOD(coalesced_group binary_partition(const coalesced_group &parent, bool label),
              parent.__with_label(+label));

template <class Group> __KILN_METHOD(void sync(const Group &group), group.sync());
template <class Group> __KILN_METHOD(void synchronize(const Group &group), group.sync());
template <class Group> __KILN_METHOD(auto thread_rank(const Group &group), group.thread_rank());
template <class Group> __KILN_METHOD(auto group_size(const Group &group), group.size());

} // namespace cooperative_groups
