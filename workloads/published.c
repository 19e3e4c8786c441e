#include "workloads/published.h"

static void warn_if_unread(const Layout *layout, const char *name, Field field) {
    const int place = csv_column(layout->csv, name);
    if (place >= 0 && !layout_has(layout, field) && !layout_uses(layout, place))
        warnings_add(
            &layout->intake->workload->warnings,
            "%s: the column '%s' is not used, since the published trace has none; if it is the job's "
            "%s, name it in workload.columns",
            csv_where(layout->csv).file, csv_column_name(layout->csv, (uint32_t)place),
            job_fields[field].name);
}

bool published_read(Intake *intake, Csv *csv, Published table, GError **error) {
    Layout layout;
    if (!layout_find(&layout, intake, csv, table.columns, error))
        return false;
    for (Field field = 0; field < FIELD_COUNT; field++)
        if (!(table.misnamed & FIELD_BIT(field)))
            warn_if_unread(&layout, job_fields[field].name, field);
    for (const Column *other = format_native.columns; other->name; other++)
        warn_if_unread(&layout, other->name, other->field);
    return layout_read(&layout, table.hook, table.data, error);
}
