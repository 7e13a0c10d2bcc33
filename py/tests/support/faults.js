/**
 * Runs first in the worker of a test site. It counts what the engine does to the browser, and can make it fail.
 * A test sets `faults` through the site's faults.json before Python starts, or on the worker afterwards.
 */
const request = new XMLHttpRequest();
request.open("GET", new URL(`../faults.json?${Math.random()}`, location), false);
request.send();
const faults = JSON.parse(request.responseText);
const counts = { received: 0, written: 0, submits: 0, devices: 0, buffers: 0, gpuBytes: 0 };
Object.assign(globalThis, { faults, counts });

function wrap(owner, name, replacement) {
  const original = owner[name];
  owner[name] = function (...given) {
    return replacement.call(this, original.bind(this), ...given);
  };
}

wrap(ReadableStreamDefaultReader.prototype, "read", async (read) => {
  const chunk = await read();
  counts.received += chunk.value?.length ?? 0;
  return chunk;
});

wrap(FileSystemSyncAccessHandle.prototype, "write", (write, bytes, at) => {
  const room = (faults.dieAfterBytes ?? faults.fullAfterBytes ?? Infinity) - counts.written;
  if (bytes.length > room && faults.dieAfterBytes) {
    write(bytes.subarray(0, room), at);
    console.log(`dying after receiving ${counts.received}`);
    for (;;);
  }
  if (bytes.length > room) throw new DOMException("The disk is full.", "QuotaExceededError");
  counts.written += bytes.length;
  return write(bytes, at);
});

// WebKit's name for a file that another tab holds.
wrap(FileSystemFileHandle.prototype, "createSyncAccessHandle", (create) =>
  faults.webkitLocks-- > 0 ? Promise.reject(new DOMException("It is in use.", "InvalidStateError")) : create(),
);

wrap(FileSystemDirectoryHandle.prototype, "removeEntry", (remove, name, options) =>
  name === faults.stuckFolder ? Promise.reject(new DOMException("It failed.", "UnknownError")) : remove(name, options),
);

wrap(StorageManager.prototype, "getDirectory", (getDirectory) =>
  // Safari's words, in a private window.
  faults.isPrivate ? Promise.reject(new DOMException("(e.g. out of memory)", "UnknownError")) : getDirectory(),
);

if (navigator.gpu) {
  let isOutOfMemory = false;

  wrap(GPUSupportedFeatures.prototype, "has", (has, name) => !faults.hasNoFeatures && has(name));

  wrap(GPUAdapter.prototype, "requestDevice", (requestDevice, options) => {
    counts.devices++;
    counts.features = options.requiredFeatures;
    return requestDevice(options);
  });

  wrap(GPUDevice.prototype, "createShaderModule", (create, { code }) => {
    const isWrong = faults.wrongKernels && code.includes(faults.wrongKernels);
    return create({ code: isWrong ? code.replace("params.gain * activate", "1.001 * activate") : code });
  });

  wrap(GPUDevice.prototype, "createCommandEncoder", function (create) {
    if (++counts.submits >= faults.loseAtSubmit && faults.losses-- > 0) this.destroy();
    return create();
  });

  wrap(GPUDevice.prototype, "createBuffer", (create, options) => {
    counts.buffers++;
    counts.gpuBytes += options.size;
    isOutOfMemory ||= counts.gpuBytes > faults.gpuBytes;
    return create(options);
  });

  wrap(GPUBuffer.prototype, "destroy", function (destroy) {
    counts.buffers--;
    counts.gpuBytes -= this.size;
    destroy();
  });

  // The bridge pops its out-of-memory scope first.
  wrap(GPUDevice.prototype, "popErrorScope", (pop) => {
    const popped = pop();
    if (!isOutOfMemory || !new Error().stack.includes("raiseErrors")) return popped;
    isOutOfMemory = false;
    return new GPUOutOfMemoryError("No room.");
  });
}
