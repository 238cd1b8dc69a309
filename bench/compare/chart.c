#include "bench/compare/chart.h"

#include "bench/harness/problem.h"

#include <math.h>

/* The scale is logarithmic, and bars start from 1, the peer's speed. */
enum { LEFT = 120, TOP = 48, ROW = 17, PER_DOUBLING = 96, LEAST = -1, MOST = 4, MARGIN = 40 };

static double place_of(double speed_up)
{
    return LEFT + (CLAMP(log2(speed_up), LEAST, MOST) - LEAST) * PER_DOUBLING;
}

static void draw_bar(GString *svg, const bar *b, size_t top)
{
    g_autofree char *label = g_markup_escape_text(b->label, -1);
    g_string_append_printf(svg, "<text x='%d' y='%zu' text-anchor='end'>%s</text>\n", LEFT - 8,
                           top + 11, label);
    if (isnan(b->speed_up))
        return;
    double from = fmin(place_of(1), place_of(b->speed_up));
    double to = fmax(place_of(1), place_of(b->speed_up));
    g_string_append_printf(svg, "<rect x='%.0f' y='%zu' width='%.0f' height='%d' fill='%s'/>", from,
                           top + 1, fmax(to - from, 1), ROW - 4, b->series ? "#2a6f97" : "#c8553d");
    g_string_append_printf(svg, "<text x='%.0f' y='%zu'>%.1f</text>\n", to + 4, top + 11,
                           b->speed_up);
}

void chart_write(const char *path, const bar *bars, size_t count)
{
    size_t bottom = TOP + count * ROW;
    g_autoptr(GString) svg = g_string_new(NULL);
    g_string_append_printf(svg,
                           "<svg xmlns='http://www.w3.org/2000/svg' width='%.0f' height='%zu' "
                           "font-family='sans-serif' font-size='12'>\n"
                           "<rect width='100%%' height='100%%' fill='white'/>\n"
                           "<text x='%d' y='18'>The faster peer's time over Kiln's</text>\n",
                           place_of(INFINITY) + MARGIN, bottom + ROW, LEFT);
    for (int power = LEAST; power <= MOST; power++) {
        double x = place_of(exp2(power));
        g_string_append_printf(svg,
                               "<path d='M%.0f %dV%zu' stroke='%s'/>"
                               "<text x='%.0f' y='%d' text-anchor='middle'>%g</text>\n",
                               x, TOP - 4, bottom, power ? "#ddd" : "#444", x, TOP - 8,
                               exp2(power));
    }
    for (size_t i = 0; i < count; i++)
        draw_bar(svg, &bars[i], TOP + i * ROW);
    g_string_append(svg, "</svg>\n");
    g_autoptr(GError) error = NULL;
    if (!g_file_set_contents(path, svg->str, -1, &error))
        bench_fail("%s", error->message);
}
