/* The oracle is C's own arrays, whose subscripts come in the opposite order. */
#include "tests/conformance/kernels/views.h"
#include "tests/conformance/single_source.h"

enum { WIDTH = 37, HEIGHT = 5, SIDE = 80 };

START_TEST(views_and_their_slices_reach_kernels_by_value)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    float (*in)[SIDE][SIDE] = shared_zeros(queue, sizeof(float[2][SIDE][SIDE]));
    float (*out)[WIDTH + 2] = shared_zeros(queue, sizeof(float[HEIGHT + 2][WIDTH + 2]));
    volume whole = kiln_view(volume, **in, SIDE, SIDE, 2);
    for (size_t i = 0; i < kiln_view_size(whole); i++)
        whole.data[i] = (float)(i * 7 % 251);

    plane inner = kiln_view_slice(kiln_view(plane, *out, WIDTH + 2, HEIGHT + 2),
                                  KILN_SPAN(1, WIDTH + 1), KILN_SPAN(1, HEIGHT + 1));
    const_plane near =
        kiln_view_slice(kiln_view_select(const_plane, whole, 2, 0), KILN_SPAN(3, 43), KILN_ALL);
    strided_plane far =
        kiln_view_transpose(strided_plane, kiln_view_select(plane, whole, 2, 1), 0, 1);
    far = kiln_view_step(strided_plane, far, 0, -2);
    RUN_KERNEL(queue, blend_views(inner, near, far, (kiln_float4){1, 2, 3, 4}),
               kiln_view_range(inner));

    for (int y = -1; y <= HEIGHT; y++)
        for (int x = -1; x <= WIDTH; x++) {
            float expected = 0;
            if (x >= 0 && x < WIDTH && y >= 0 && y < HEIGHT) {
                const float *turned = in[1][SIDE - 1 - 2 * x];
                expected = in[0][y][3 + x] + 2 * turned[y] + 4 * turned[0];
                for (int i = 3 + x + 1; i < 43; i++)
                    expected += 3 * in[0][y][i];
            }
            ck_assert_float_eq(out[y + 1][x + 1], expected);
        }
}
END_TEST

START_TEST(view_may_be_of_a_buffer)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    float in[2][3] = {{1, 2, 3}, {4, 5, 6}}, out[2][3] = {0};
    kiln_buffer *from, *to;
    ASSERT_OK(kiln_buffer_create(NULL, in, sizeof in, NULL, &from));
    ASSERT_OK(kiln_buffer_create(NULL, out, sizeof out, NULL, &to));
    RUN_KERNEL(queue,
               blend_views(kiln_view_slice(kiln_view(plane, kiln_inout(to), 3, 2), KILN_SPAN(1, 3),
                                           KILN_ALL),
                           kiln_view(const_plane, kiln_in(from), 3, 2),
                           kiln_view(strided_plane, kiln_in(from), 3, 2), (kiln_float4){1, 10}),
               KILN_RANGE(2, 2));
    ASSERT_OK(kiln_buffer_read(to, 0, out, sizeof out));
    ck_assert_mem_eq(out, ((float[]){0, 11, 22, 0, 44, 55}), sizeof out);
    kiln_buffer_release(from);
    kiln_buffer_release(to);
}
END_TEST

START_TEST(checked_index_outside_a_view_fails_the_launch)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    float *cells = shared_zeros(queue, sizeof(float[8]));
    cells[4] = cells[5] = cells[6] = cells[7] = 1;
    const_plane in = kiln_view(const_plane, cells + 4, 4, 1);
    ASSERT_OK(kiln_parallel_for(queue,
                                blend_views(kiln_view(plane, cells, 3, 1), in,
                                            kiln_view_as(strided_plane, in), (kiln_float4){1}),
                                KILN_RANGE(4, 1)));
    ASSERT_FAILS(kiln_queue_wait(queue), KILN_ERROR_KERNEL, "an index lies outside its view",
                 "work-item (3");
    ck_assert_mem_eq(cells, ((float[]){1, 1, 1, 0}), sizeof(float[4]));
}
END_TEST

START_TEST(slices_are_cut_to_fit)
{
    float cells[4][10];
    const plane whole = kiln_view(plane, *cells, 10, 4);
    plane part = kiln_view_slice(whole, KILN_SPAN(-3, 99), KILN_SPAN(1, 3));
    ck_assert(part.data == cells[1] && part.extent[0] == 10 && part.extent[1] == 2);
    ck_assert_ptr_eq(&kiln_at(part, 2, -1), &cells[0][2]);
    ck_assert_uint_eq(kiln_view_size(kiln_view_slice(whole, KILN_SPAN(7, 2), KILN_ALL)), 0);
    ck_assert_uint_eq(kiln_view_size(kiln_view_slice(whole, KILN_ALL, KILN_SPAN(8, 9))), 0);
    ck_assert_uint_eq(kiln_view_step(strided_plane, whole, 0, 3).extent[0], 4);
    ck_assert_uint_eq(kiln_view_step(plane, whole, 1, 0).extent[1], 0);
}
END_TEST

START_TEST(views_have_up_to_six_dimensions)
{
    typedef KILN_VIEW(char, 6) six;
    typedef KILN_VIEW(char, 5) five;
    char cells[7][6][5][4][3][2];
    six whole = kiln_view(six, (char *)cells, 2, 3, 4, 5, 6, 7);
    five part = kiln_view_select(five, whole, 2, 3);
    ck_assert_ptr_eq(&kiln_at(whole, 1, 2, 0, 4, 3, 6), &cells[6][3][4][0][2][1]);
    ck_assert_ptr_eq(&kiln_at(part, 1, 2, 4, 3, 6), &cells[6][3][4][3][2][1]);
}
END_TEST

TEST_SUITE(single_source_views)
{
    ADD_DEVICE_TEST(tests, views_and_their_slices_reach_kernels_by_value);
    ADD_DEVICE_TEST(tests, view_may_be_of_a_buffer);
    ADD_DEVICE_TEST(tests, checked_index_outside_a_view_fails_the_launch);
    tcase_add_test(tests, slices_are_cut_to_fit);
    tcase_add_test(tests, views_have_up_to_six_dimensions);
}
