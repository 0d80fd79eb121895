#include "client/formats/files/file_kinds.h"

#include <glib.h>

#define NEEDS_A_GRAPH "a site map is a graph of nodes and edges, such as a Nav2 route graph"

static const struct {
    const char *pattern;
    const char *description;
} KINDS[] = {
    {"PK\\x03\\x04.*(xl/|\\[Content_Types]\\.xml)",
     "an Excel workbook (XLSX): save the sheet as CSV"},
    {"PK\\x03\\x04.*opendocument\\.spreadsheet",
     "an OpenDocument spreadsheet: save the sheet as CSV"},
    {"\\xd0\\xcf\\x11\\xe0",
     "an Excel workbook (XLS) or another Office file: save the sheet as CSV"},
    {"PK\\x03\\x04", "a ZIP archive: unpack it, and give one of its files"},
    {"7z\\xbc\\xaf", "a 7-Zip archive: unpack it, and give one of its files"},
    {".{257}ustar(\\x00|  \\x00)", "a tar archive: unpack it, and give one of its files"},
    {"\\x1f\\x8b", "compressed with gzip twice: unpack it once"},
    {"BZh\\d1AY&SY", "compressed with bzip2: pipe it in from bzcat"},
    {"\\xfd7zXZ", "compressed with xz: pipe it in from xzcat"},
    {"\\x28\\xb5\\x2f\\xfd", "compressed with zstd: pipe it in from zstdcat"},
    {"\\x04\\x22\\x4d\\x18", "compressed with LZ4: pipe it in from lz4cat"},
    {"\\x89MCAP", "a ROS 2 bag (MCAP): " READ_THE_BAG},
    {"#ROSBAG V", "a ROS 1 bag: " READ_THE_BAG},
    {"rosbag2_bagfile_information:", "the index of a ROS 2 bag: " READ_THE_BAG},
    {"SQLite format 3\\x00", "an SQLite database. If it is a ROS 2 bag (db3), " READ_THE_BAG
                             "; otherwise sqlite3 -csv -header writes a table as CSV"},
    {"PAR1\\x15", "a Parquet file: write the table as CSV"},
    {"\\x89HDF", "an HDF5 file: write the table as CSV"},
    {"%PDF-", "a PDF document: get the data as CSV"},
    {"\\x89PNG|\\xff\\xd8\\xff|P[25]\\s+(#|\\d+\\s+\\d+\\s)", "an image: " NEEDS_A_GRAPH},
    {"(?=(.*\\n)?image: )(?=(.*\\n)?resolution: )", "a ROS occupancy grid: " NEEDS_A_GRAPH},
    {"type octile\\s", "a Moving AI grid: " NEEDS_A_GRAPH},
    {"\\s*\\(\\s*format_version:", RMF_SITE_FILE},
};

const char *describe_unread_kind(const char *start, size_t size)
{
    for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++) {
        g_autoptr(GRegex) kind =
            g_regex_new(KINDS[i].pattern, G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_ANCHORED, 0, NULL);
        if (g_regex_match_full(kind, start, (gssize)size, 0, 0, NULL, NULL))
            return KINDS[i].description;
    }
    return NULL;
}
