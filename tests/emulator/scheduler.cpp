/* Runs the threads of a block, each until it must wait for others. */
#include <algorithm>
#include <csignal>
#include <cstdio>
#include <mutex>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include <sys/time.h>

#include "cuda_runtime.h"
#include "fiber.h"

dim3 threadIdx, blockIdx, blockDim, gridDim;
int64_t nds_emulator_waits, nds_emulator_launches;
bool nds_emulator_is_capturing;

namespace emulator {
namespace {

/* Not a power of two, or the tops of all stacks would share a few lines of the cache. */
constexpr size_t STACK_WORDS = 4096 + 40;

enum Stop { AT_WARP_BARRIER, AT_BLOCK_BARRIER, AT_END };

alignas(16) void *stacks[1024][STACK_WORDS];
Fiber scheduler, fibers[1024];
Stop stop;
Posts posting, posted;
const std::function<void()> *body;
std::minstd_rand random;
const char *const skipped = std::getenv("NDSIFT_SKIP_BARRIER");
volatile std::sig_atomic_t has_stopped;

[[noreturn]] void fail(const char *reason) {
    std::fprintf(stderr, "emulator: in block %u, %s\n", blockIdx.x, reason);
    std::abort();
}

void wait(Stop where) {
    stop = where, has_stopped = true;
    fibers[threadIdx.x].switch_to(scheduler);
}

void serve() {
    fibers[threadIdx.x].arrive(scheduler);
    for (;;) {
        (*body)();
        wait(AT_END);
    }
}

Stop run_warp(unsigned warp) {
    do {
        unsigned flip = random() / 256 % 32, stops = 0;
        for (unsigned thread = 0; thread < 32; thread++) {
            threadIdx.x = 32 * warp + (thread ^ flip);
            scheduler.switch_to(fibers[threadIdx.x]);
            stops |= 1 << stop;
        }
        if (stops != 1u << stop) {
            fail("some threads of a warp wait at a barrier that others never reach");
        }
        posted = posting;
        posting.are_nonzero = 0;
    } while (stop == AT_WARP_BARRIER);
    return stop;
}

void run_block() {
    unsigned warps[32], *end = warps + blockDim.x / 32;
    std::iota(warps, end, 0);
    do {
        std::shuffle(warps, end, random);
        unsigned stops = 0;
        std::for_each(warps, end, [&](unsigned warp) { stops |= 1 << run_warp(warp); });
        if (stops != 1u << stop) {
            fail("some warps wait at a barrier that others never reach");
        }
    } while (stop == AT_BLOCK_BARRIER);
}

/* Without a barrier, a thread may follow a chain that never ends. */
void watch_for_endless_loops(bool is_on) {
    if (!skipped) {
        return;
    }
    std::signal(SIGVTALRM, [](int) {
        if (!has_stopped) {
            std::abort();
        }
        has_stopped = false;
    });
    itimerval each_second = {{is_on, 0}, {is_on, 0}};
    setitimer(ITIMER_VIRTUAL, &each_second, nullptr);
}

void wait_unless_skipped(Stop where, const char *file, int line) {
    if (!skipped || std::strrchr(file, '/') + 1 + (":" + std::to_string(line)) != skipped) {
        wait(where);
    }
}

} // namespace

const Posts &exchange(uint32_t mask, uint64_t value) {
    if (mask != UINT32_MAX) {
        fail("a function of a warp was given only some of its threads");
    }
    posting.values[threadIdx.x % 32] = value;
    posting.are_nonzero |= uint32_t{value != 0} << threadIdx.x % 32;
    wait(AT_WARP_BARRIER);
    return posted;
}

void run(const cudaLaunchConfig_t &config, const std::function<void()> &kernel) {
    static std::mutex device;
    std::lock_guard one_at_a_time(device);
    gridDim = config.gridDim, blockDim = config.blockDim;
    for (static unsigned started; started < blockDim.x; started++) {
        fibers[started].start(stacks[started], STACK_WORDS, serve);
    }
    nds_emulator_launches++;
    std::vector<char> shared(config.dynamicSmemBytes);
    body = &kernel, launch_memory = shared.data();
    watch_for_endless_loops(true);
    bool backwards = random() / 256 % 2;
    for (unsigned done = 0; done < gridDim.x; done++) {
        blockIdx.x = backwards ? gridDim.x - 1 - done : done;
        std::fill(shared.begin(), shared.end(), 0x5A);
        run_block();
    }
    watch_for_endless_loops(false);
}

} // namespace emulator

void __syncthreads(const char *file, int line) {
    emulator::wait_unless_skipped(emulator::AT_BLOCK_BARRIER, file, line);
}

void __syncwarp(const char *file, int line) {
    emulator::wait_unless_skipped(emulator::AT_WARP_BARRIER, file, line);
}
