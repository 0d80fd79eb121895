/* Units of measure, as the names of columns and values spell them. */
#pragma once

typedef enum {
    QUANTITY_NONE,
    QUANTITY_TIME,
    QUANTITY_LENGTH,
    QUANTITY_SPEED,
} Quantity;

/* Elsewhere a unit is a number: the seconds, metres or metres a second that it stands for. It is 0
 * if none is stated, and this if one is stated that is not known. */
#define UNKNOWN_UNIT (-1.0)

/* The unit that a text such as "ms", "Feet" or "km/h" spells, or 0. */
double find_unit(Quantity quantity, const char *text);

/* For a message, as "s, ms, min or h". */
const char *usual_units(Quantity quantity);
