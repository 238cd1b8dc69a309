/* Arrays of one to six dimensions over memory that someone else owns. A view is a plain struct,
 * passed by value, and all of this works on the host and in kernels. For gcc and clang.
 *
 *   typedef KILN_VIEW(float, 2) grid;
 *   grid whole = kiln_view(grid, pointer, width, height);
 *   grid inner = kiln_view_slice(whole, KILN_SPAN(1, width - 1), KILN_SPAN(1, height - 1));
 *   kiln_at(inner, x, y) = 0;
 *
 * Dimension 0 varies fastest, as in a range. With KILN_CHECK_BOUNDS defined, indices are asserted.
 */
#ifndef KILN_VIEW_H
#define KILN_VIEW_H

#include <kiln/launch.h>
#include <stddef.h>
#include <stdint.h>

#ifdef KILN_CHECK_BOUNDS
#include <assert.h>
#endif

/* Both have the members data, extent[rank] and stride[rank], the last in elements. The first type
 * promises that stride[0] is 1, which lets neighbouring work-items load as one vector. */
#define KILN_VIEW(element, rank) KILN_VIEW_TYPE_(element, rank, 0)
#define KILN_STRIDED_VIEW(element, rank) KILN_VIEW_TYPE_(element, rank, 1)

/* The indices from first up to end. */
typedef struct {
    ptrdiff_t first, end;
} kiln_span;

#define KILN_SPAN(first, end) ((kiln_span){(ptrdiff_t)(first), (ptrdiff_t)(end)})
#define KILN_ALL KILN_SPAN(0, PTRDIFF_MAX)

#define kiln_view_rank(view) (sizeof(view).extent / sizeof(size_t))

/* A view of elements that lie one after another, given each extent. */
#define kiln_view(type, pointer, ...)                                                \
    __extension__({                                                                  \
        type kiln_made_ = {.data = (pointer), .extent = {__VA_ARGS__}};              \
        _Static_assert(KILN_COUNT_(__VA_ARGS__) == kiln_view_rank(kiln_made_),       \
                       "kiln_view needs one extent for each dimension of its type"); \
        kiln_extents_pack(KILN_SHAPE_(kiln_made_));                                  \
        kiln_made_;                                                                  \
    })

/* An element, to read or assign. It evaluates the view more than once. */
#define kiln_at(view, ...)                                                                   \
    ((view).data[KILN_REQUIRE_(KILN_COUNT_(__VA_ARGS__) == kiln_view_rank(view),             \
                               "kiln_at needs one index for each dimension of the view") +   \
                 kiln_extents_offset((view).extent, (view).stride, KILN_COUNT_(__VA_ARGS__), \
                                     KILN_IS_STRIDED_(view),                                 \
                                     KILN_SIX_(__VA_ARGS__, 0, 0, 0, 0, 0, 0))])

/* A box within a view, of the same type. Each span is cut to fit its extent. */
#define kiln_view_slice(view, ...)                                                           \
    __extension__({                                                                          \
        __auto_type kiln_sliced_ = ((void)0, (view));                                        \
        _Static_assert(KILN_COUNT_(__VA_ARGS__) == kiln_view_rank(kiln_sliced_),             \
                       "kiln_view_slice needs one span for each dimension of the view");     \
        kiln_sliced_.data +=                                                                 \
            kiln_extents_slice(KILN_SHAPE_(kiln_sliced_), (const kiln_span[]){__VA_ARGS__}); \
        kiln_sliced_;                                                                        \
    })

/* Fixes the index of one dimension, which the result lacks: a row, a column or a plane. */
#define kiln_view_select(type, view, dim, index)                                                  \
    __extension__({                                                                               \
        __auto_type kiln_whole_ = ((void)0, (view));                                              \
        type kiln_part_ = {.data = kiln_whole_.data +                                             \
                                   kiln_extents_select(KILN_SHAPE_(kiln_whole_), dim, index)};    \
        _Static_assert((dim) < kiln_view_rank(kiln_whole_), "the view has no such dimension");    \
        _Static_assert(kiln_view_rank(kiln_part_) + 1 == kiln_view_rank(kiln_whole_),             \
                       "kiln_view_select gives a view with one dimension fewer");                 \
        _Static_assert(KILN_IS_STRIDED_(kiln_part_) || ((dim) && !KILN_IS_STRIDED_(kiln_whole_)), \
                       "these elements are not adjacent: ask for a KILN_STRIDED_VIEW");           \
        KILN_COPY_SHAPE_(kiln_part_, kiln_whole_);                                                \
        kiln_part_;                                                                               \
    })

/* The same elements as another type: one with const elements, or a strided one. */
#define kiln_view_as(type, view)                                                           \
    __extension__({                                                                        \
        __auto_type kiln_from_ = (view);                                                   \
        type kiln_to_ = {.data = kiln_from_.data};                                         \
        _Static_assert(kiln_view_rank(kiln_to_) == kiln_view_rank(kiln_from_),             \
                       "the two views must have the same number of dimensions");           \
        _Static_assert(KILN_IS_STRIDED_(kiln_to_) >= KILN_IS_STRIDED_(kiln_from_),         \
                       "these elements may not be adjacent: ask for a KILN_STRIDED_VIEW"); \
        KILN_COPY_SHAPE_(kiln_to_, kiln_from_);                                            \
        kiln_to_;                                                                          \
    })

/* Exchanges two dimensions. */
#define kiln_view_transpose(type, view, a, b)                                                    \
    __extension__({                                                                              \
        type kiln_turned_ = kiln_view_as(type, view);                                            \
        _Static_assert((a) < kiln_view_rank(kiln_turned_) && (b) < kiln_view_rank(kiln_turned_), \
                       "the view has no such dimension");                                        \
        _Static_assert(KILN_IS_STRIDED_(kiln_turned_) || ((a) && (b)),                           \
                       "these elements are not adjacent: ask for a KILN_STRIDED_VIEW");          \
        kiln_extents_swap(kiln_turned_.extent, kiln_turned_.stride, a, b);                       \
        kiln_turned_;                                                                            \
    })

/* Every step-th element along a dimension. A negative step starts from the last; 0 takes none. */
#define kiln_view_step(type, view, dim, step)                                                    \
    __extension__({                                                                              \
        type kiln_stepped_ = kiln_view_as(type, view);                                           \
        _Static_assert((dim) < kiln_view_rank(kiln_stepped_), "the view has no such dimension"); \
        _Static_assert(KILN_IS_STRIDED_(kiln_stepped_) || (dim),                                 \
                       "these elements are not adjacent: ask for a KILN_STRIDED_VIEW");          \
        kiln_stepped_.data +=                                                                    \
            kiln_extents_step(&kiln_stepped_.extent[dim], &kiln_stepped_.stride[dim], step);     \
        kiln_stepped_;                                                                           \
    })

/* The number of elements. */
#define kiln_view_size(view) kiln_extents_size((view).extent, kiln_view_rank(view))

/* A range with one work-item for each element. */
#define kiln_view_range(view)                                                          \
    kiln_extents_range((view).extent,                                                  \
                       kiln_view_rank(view) + KILN_REQUIRE_(kiln_view_rank(view) <= 3, \
                                                            "a range has at most 3 dimensions"))

/* ---- The functions behind the macros. Those that give an offset move the view's first element. */

static inline size_t kiln_extents_size(const size_t *extent, size_t rank)
{
    size_t size = 1;
    for (size_t dim = 0; dim < rank; dim++)
        size *= extent[dim];
    return size;
}

static inline kiln_range kiln_extents_range(const size_t *extent, size_t rank)
{
    kiln_range range = {(unsigned)rank,
                        {extent[0], rank > 1 ? extent[1] : 0, rank > 2 ? extent[2] : 0}};
    return range;
}

static inline void kiln_extents_pack(const size_t *extent, ptrdiff_t *stride, size_t rank)
{
    for (size_t dim = 0; dim < rank; dim++)
        stride[dim] = (ptrdiff_t)kiln_extents_size(extent, dim);
}

static inline ptrdiff_t kiln_extents_term(size_t extent, ptrdiff_t stride, ptrdiff_t index)
{
#ifdef KILN_CHECK_BOUNDS
    assert((size_t)index < extent && "an index lies outside its view");
#endif
    (void)extent;
    return index * stride;
}

/* With no loop, so that it folds to plain arithmetic even where nothing is unrolled. */
static inline ptrdiff_t kiln_extents_offset(const size_t *extent, const ptrdiff_t *stride,
                                            size_t rank, int strided, ptrdiff_t i0, ptrdiff_t i1,
                                            ptrdiff_t i2, ptrdiff_t i3, ptrdiff_t i4, ptrdiff_t i5)
{
    return (rank > 5 ? kiln_extents_term(extent[5], stride[5], i5) : 0) +
           (rank > 4 ? kiln_extents_term(extent[4], stride[4], i4) : 0) +
           (rank > 3 ? kiln_extents_term(extent[3], stride[3], i3) : 0) +
           (rank > 2 ? kiln_extents_term(extent[2], stride[2], i2) : 0) +
           (rank > 1 ? kiln_extents_term(extent[1], stride[1], i1) : 0) +
           kiln_extents_term(extent[0], strided ? stride[0] : 1, i0);
}

static inline ptrdiff_t kiln_extents_slice(size_t *extent, const ptrdiff_t *stride, size_t rank,
                                           const kiln_span *spans)
{
    ptrdiff_t offset = 0;
    for (size_t dim = 0; dim < rank; dim++) {
        ptrdiff_t end = spans[dim].end > 0 ? spans[dim].end : 0;
        end = end < (ptrdiff_t)extent[dim] ? end : (ptrdiff_t)extent[dim];
        ptrdiff_t first = spans[dim].first > 0 ? spans[dim].first : 0;
        first = first < end ? first : end;
        extent[dim] = (size_t)(end - first);
        offset += first * stride[dim];
    }
    return offset;
}

static inline void kiln_extents_swap(size_t *extent, ptrdiff_t *stride, size_t a, size_t b)
{
    size_t extent_of_a = extent[a];
    ptrdiff_t stride_of_a = stride[a];
    extent[a] = extent[b];
    stride[a] = stride[b];
    extent[b] = extent_of_a;
    stride[b] = stride_of_a;
}

/* Leaves the dimensions that remain at the front. */
static inline ptrdiff_t kiln_extents_select(size_t *extent, ptrdiff_t *stride, size_t rank,
                                            size_t dim, ptrdiff_t index)
{
    ptrdiff_t offset = kiln_extents_term(extent[dim], stride[dim], index);
    for (; dim + 1 < rank; dim++)
        kiln_extents_swap(extent, stride, dim, dim + 1);
    return offset;
}

static inline ptrdiff_t kiln_extents_step(size_t *extent, ptrdiff_t *stride, ptrdiff_t step)
{
    size_t last = *extent - 1, distance = step < 0 ? -(size_t)step : (size_t)step;
    ptrdiff_t offset = step < 0 && *extent ? (ptrdiff_t)last * *stride : 0;
    *extent = step && *extent ? last / distance + 1 : 0;
    *stride *= *extent > 1 ? step : 1;
    return offset;
}

/* ---- Not for direct use. */

#define KILN_VIEW_TYPE_(element, rank, strided)                                         \
    struct {                                                                            \
        _Static_assert((rank) >= 1 && (rank) <= 6, "a view has one to six dimensions"); \
        __typeof__(element) *data;                                                      \
        size_t extent[rank];                                                            \
        union {                                                                         \
            ptrdiff_t stride[rank];                                                     \
            char kiln_layout_[1 + (strided)];                                           \
        };                                                                              \
    }
#define KILN_IS_STRIDED_(view) (sizeof(view).kiln_layout_ > 1)
#define KILN_SHAPE_(view) (view).extent, (view).stride, kiln_view_rank(view)
#define KILN_COPY_SHAPE_(to, from)                                    \
    (__builtin_memcpy((to).extent, (from).extent, sizeof(to).extent), \
     __builtin_memcpy((to).stride, (from).stride, sizeof(to).stride))
#define KILN_SIX_(a, b, c, d, e, f, ...) \
    (ptrdiff_t)(a), (ptrdiff_t)(b), (ptrdiff_t)(c), (ptrdiff_t)(d), (ptrdiff_t)(e), (ptrdiff_t)(f)
#define KILN_EIGHTH_(a, b, c, d, e, f, g, h, ...) h
#define KILN_COUNT_(...) KILN_EIGHTH_(__VA_ARGS__, 7, 6, 5, 4, 3, 2, 1, 0)
/* Zero, if the condition holds. */
#define KILN_REQUIRE_(condition, message)    \
    (0 * (int)sizeof(struct {                \
         _Static_assert(condition, message); \
         char unused;                        \
     }))

#endif
