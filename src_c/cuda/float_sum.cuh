/* Sums of floats that are the same on every run, with no sort.
 *
 * Integer addition has no order. So floats are added as fixed-point numbers, within a *window* of
 * bits below the greatest magnitude. Its digits are narrow enough that all the addends together
 * cannot overflow a 64-bit part. Most sums are then exact. A slot is *doubtful* if bits fell below
 * the window and its sum is so small that they may matter. Further rounds then add up what such
 * slots have left, each within a window of its own, until no doubt remains.
 *
 * The *place* of a bit counts up from 1 for the lowest that a double has. */
#pragma once

#include "cuda/writes.cuh"

namespace nds {

/* What a write adds. */
struct Addend {
    enum Of { REAL, IMAGINARY, WEIGHT };

    template <bool IS_GENERAL> NDS_DEVICE double of(const Write &write) const {
        if (!IS_GENERAL) {
            return values.real(write.value);
        }
        double value =
            which == WEIGHT ? 1 : values.real(which == REAL ? write.value : write.imaginary);
        return weights.width ? value * weights.real(write.weight) : value;
    }
    Of which;
    Number values, weights;
};

/* A double as an integer, and the place of that integer's lowest bit. */
struct Digits {
    NDS_DEVICE explicit Digits(double value) {
        constexpr u64 ONE = u64{1} << 52;
        u64 all = static_cast<u64>(__double_as_longlong(value));
        int exponent = all >> 52 & 0x7FF;
        bits = (all & (ONE - 1)) | (exponent ? ONE : 0);
        place = max(exponent, 1);
        is_negative = all >> 63;
        is_finite = exponent != 0x7FF;
    }
    NDS_DEVICE u64 below(int end) const {
        return bits & ~(~u64{0} << min(max(end - place, 0), 63));
    }
    /* The bits from one place up, as far as they fit. */
    NDS_DEVICE u64 from(int start) const {
        int by = place - start;
        return by < 0 ? bits >> min(-by, 63) : by < 64 ? bits << by : 0;
    }
    /* The place above the highest bit, or 0. */
    NDS_DEVICE u32 top() const {
        return bits && is_finite ? place + 64 - __clzll(bits) : 0;
    }
    u64 bits;
    int place;
    bool is_negative, is_finite;
};

struct TopOfAll {
    template <bool IS_GENERAL> NDS_DEVICE u64 of(const Write &write) const {
        return Digits(addend.of<IS_GENERAL>(write)).top();
    }
    Addend addend;
};

/* What the rounds after the first need for each slot. */
struct Rounds {
    double *sums = nullptr;  /* of the earlier windows */
    int *ceilings = nullptr; /* the bits from here up have been added */
    u32 *tops = nullptr;
};

struct TopOfRest : ByGreatest {
    using Part = u32;
    static constexpr int PARTS = 1;

    bool reads_values() const {
        return true;
    }
    template <bool IS_GENERAL> NDS_DEVICE void split(const Write &write, Part *parts) const {
        Digits rest(addend.of<IS_GENERAL>(write));
        rest.bits = rest.below(ceilings[write.slot]);
        parts[0] = rest.top();
    }
    Addend addend;
    const int *ceilings;
};

/* A slot's first part holds marks, and the others its digits from the highest down. */
struct FloatSum {
    using Part = u64;
    static constexpr int PARTS = 4;
    enum : u64 { PLUS_INFINITY = 1, MINUS_INFINITY = 2, NOT_A_NUMBER = 3, BITS_LOST = 4 };

    FloatSum() = default;
    /* `precision` is the number of bits that the sum will be rounded to. */
    FloatSum(Addend addend, int64_t addends, int precision)
        : addend(addend), digit_bits(static_cast<int>(nds_min(62 - nds_ceil_log2(addends), 52))),
          sure_bits(62 - digit_bits + precision + 2) {
        table.parts = precision > 24 || addend.weights.width || addend.values.width > 4 ? 4 : 3;
    }

    static NDS_DEVICE u64 join(u64 a, u64 b, int part) {
        return part ? a + b : a | b;
    }
    static NDS_DEVICE void merge(u64 *to, u64 value, int part) {
        if (part) {
            atomicAdd(to, value);
        } else if (value & ~*to) {
            atomicOr(to, value);
        }
    }
    static NDS_DEVICE void merge_shared(u64 *to, u64 value, int part) {
        if (part) {
            ByAdding::merge_shared(to, value, part);
        } else {
            atomicOr(reinterpret_cast<u32 *>(to), static_cast<u32>(value));
        }
    }
    bool reads_values() const {
        return true;
    }

    NDS_DEVICE int top_of(int64_t slot) const {
        return static_cast<int>(rounds.tops ? rounds.tops[slot] : __ldg(top_of_all));
    }
    NDS_DEVICE int floor_of(int64_t slot) const {
        return top_of(slot) - (table.parts - 1) * digit_bits;
    }

    template <bool IS_GENERAL> NDS_DEVICE void split(const Write &write, u64 *parts) const {
        double value = addend.of<IS_GENERAL>(write);
        Digits digits(value);
        if (!digits.is_finite) {
            parts[0] = value != value ? NOT_A_NUMBER : value < 0 ? MINUS_INFINITY : PLUS_INFINITY;
            return;
        }
        if (rounds.ceilings) {
            digits.bits = digits.below(rounds.ceilings[write.slot]);
        }
        int start = top_of(write.slot);
        NDS_UNROLL
        for (int p = 1; p < PARTS; p++) {
            if (p < table.parts && digits.bits) {
                start -= digit_bits;
                u64 digit = digits.from(start);
                parts[p] = digits.is_negative ? -digit : digit;
                digits.bits = digits.below(start);
            }
        }
        parts[0] = digits.bits ? u64{BITS_LOST} : 0;
    }

    /* The sum so far. Carries come first, so that digits of unlike signs cancel exactly. */
    NDS_DEVICE double value_of(int64_t slot) const {
        if (u64 special = table.at(slot) & NOT_A_NUMBER) {
            return special == NOT_A_NUMBER ? NAN : special == PLUS_INFINITY ? INFINITY : -INFINITY;
        }
        int64_t carry = 0, half = INT64_C(1) << (digit_bits - 1);
        double sum = 0, unit = 1;
        for (int p = table.parts - 1; p > 1; p--, unit *= static_cast<double>(2 * half)) {
            int64_t part = static_cast<int64_t>(table.at(slot, p)) + carry;
            carry = (part + half) >> digit_bits;
            sum += unit * static_cast<double>(part - carry * 2 * half);
        }
        int64_t highest = static_cast<int64_t>(table.at(slot, 1)) + carry;
        /* In two pieces, each of which a double holds exactly. */
        int64_t low = static_cast<int32_t>(highest);
        sum = sum + unit * static_cast<double>(low) + unit * static_cast<double>(highest - low);
        return ldexp(sum, floor_of(slot) - 1075) + (rounds.sums ? rounds.sums[slot] : 0);
    }

    NDS_DEVICE bool is_doubtful(int64_t slot, double value) const {
        Digits sum(value);
        return table.at(slot) == BITS_LOST && sum.is_finite &&
               static_cast<int>(sum.top()) < floor_of(slot) + sure_bits;
    }

    Addend addend = {};
    int digit_bits = 0;
    int sure_bits = 0; /* with so many above the window's floor, no lost bits can matter */
    u64 *top_of_all = nullptr;
    Table<u64> table;
    Rounds rounds;
};

/* Moves a round's sums out of the table, and leaves only the doubtful slots anything to add. */
struct EndRound {
    FloatSum sum;
    Rounds next;

    NDS_DEVICE void operator()(int64_t slot) const {
        double value = sum.value_of(slot);
        next.ceilings[slot] = sum.is_doubtful(slot, value) ? sum.floor_of(slot) : 0;
        next.sums[slot] = value;
        next.tops[slot] = 0;
        for (int p = 0; p < sum.table.parts; p++) {
            sum.table.at(slot, p) = 0;
        }
    }
};

inline void add_first_round(Job &job, const FloatSum &sum) {
    job.find_greatest(sum.top_of_all, TopOfAll{sum.addend});
    job.combine_into(sum.table, sum);
}

inline void add_next_round(Job &job, FloatSum &sum, Rounds rounds) {
    for_each(job.system, job.slots, EndRound{sum, rounds});
    sum.rounds = rounds;
    job.combine_into({rounds.tops, job.slots}, TopOfRest{{}, sum.addend, rounds.ceilings});
    job.combine_into(sum.table, sum);
}

} // namespace nds
