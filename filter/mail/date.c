#include "gitbox/mail/mail.h"

#include <ctype.h>
#include <libetpan/libetpan.h>
#include <stdlib.h>

enum { MAX_DATE_TEXT = 200 }; /* libetpan recurses for each nested comment */

/* libetpan checks no range, leaves short years short, and reads "UTC" as zone 1. */
static time_t to_time(const struct mailimf_date_time *date)
{
    int year = date->dt_year;
    if (year < 1000)
        year += year < 50 ? 2000 : 1900;
    int zone = date->dt_zone == 1 ? 0 : date->dt_zone;
    if (year < 1971 || year > 9999 || date->dt_day < 1 || date->dt_day > 31 || date->dt_hour > 23 ||
        date->dt_min > 59 || date->dt_sec > 60 || abs(zone) > 2359)
        return 0;
    struct tm parts = {
        .tm_year = year - 1900,
        .tm_mon = date->dt_month - 1,
        .tm_mday = date->dt_day,
        .tm_hour = date->dt_hour - zone / 100,
        .tm_min = date->dt_min - zone % 100,
        .tm_sec = date->dt_sec,
    };
    return timegm(&parts);
}

/* libetpan adds up digits without a bound, so a long number could wrap into a valid one. */
static bool has_long_number(struct span value)
{
    for (; value.len; value = span_from(value, 1))
        if (span_take_while(&value, isdigit).len > 9)
            return true;
    return false;
}

time_t mail_parse_date(struct span value)
{
    size_t index = 0;
    struct mailimf_date_time *date;
    value = span_head(value, MAX_DATE_TEXT);
    if (has_long_number(value))
        return 0;
    int status = mailimf_date_time_parse(value.data, value.len, &index, &date);
    if (status == MAILIMF_ERROR_MEMORY)
        out_of_memory(); /* to take it for undated would make old mail the latest */
    if (status != MAILIMF_NO_ERROR)
        return 0;
    time_t when = to_time(date);
    mailimf_date_time_free(date);
    return when;
}

static time_t received_date(struct span value)
{
    struct span date = span_after_last(value, ';');
    return date.len < value.len ? mail_parse_date(span_trim(date)) : 0;
}

time_t mail_claimed_date(const struct mail *mail)
{
    time_t stated = mail_parse_date(mail_field(mail, "Date")), oldest = 0;
    struct span header = mail->header, value;
    while (!stated && mail_next_field(&header, "Received", &value)) {
        time_t hop = received_date(value);
        oldest = hop ? hop : oldest;
    }
    return stated ? stated : oldest;
}

time_t mail_limit_date(const struct mail *mail, time_t claimed, time_t now)
{
    time_t newest = 0;
    struct span header = mail->header, value;
    while (!newest && mail_next_field(&header, "Received", &value))
        newest = received_date(value);
    time_t arrival = newest && newest < now ? newest : now;
    return claimed && claimed < arrival ? claimed : arrival;
}

time_t mail_date(const struct mail *mail, time_t now)
{
    return mail_limit_date(mail, mail_claimed_date(mail), now);
}
