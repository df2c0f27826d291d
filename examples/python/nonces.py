"""Generates Signum plot data on the best device, through the cuseal package."""

import sys
import time

import cuseal

# How Scavenger's published plot 10282355196851764065_0_8 begins.
ACCOUNT = 10282355196851764065
PUBLISHED = bytes.fromhex("b09b774f800e9f65c501df2a6e64554b")


def main() -> int:
    gpu = next((gpu for gpu in cuseal.devices() if gpu.usable), None)
    if gpu is None:
        name, device, count = "CPU (no usable GPU)", "cpu", 64
    else:
        fitting = gpu.free_memory // 2 // cuseal.plot.NONCE_BYTES
        name, device, count = gpu.name, f"cuda:{gpu.id}", min(fitting, 512 * gpu.multiprocessors)
    cuseal.shabal256(b"", device=device)  # Starts the device, so that the clock leaves that out.

    started = time.perf_counter()
    plot = cuseal.plot.nonces(ACCOUNT, 0, count, device=device)
    rate = count / (time.perf_counter() - started)

    equal = plot[0].numpy().tobytes().startswith(PUBLISHED)
    verdict = "equals" if equal else "DIFFERS FROM"
    print(f"Python on {name}: {count} nonces at {rate:.0f} nonces/s; {verdict} the published plot")
    return 0 if equal else 1


if __name__ == "__main__":
    sys.exit(main())
