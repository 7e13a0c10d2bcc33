/**
 * Python's Device protocol (py/vocoloco/gpu/runtime/device.py) on WebGPU. It knows nothing of models:
 * Python sends integer handles and bytes, and a whole submit is replayed in one call.
 */
import { promptly } from "./firefox-poll.js";
import { withBytes } from "./python-bytes.js";

/** @typedef {import("./python-bytes.js").PythonBytes} PythonBytes */
/** @typedef {{pipeline: GPUComputePipeline, layout: GPUBindGroupLayout, bufferCount: number}} Kernel */
/** @typedef {{pipeline: GPUComputePipeline, group: GPUBindGroup, grid: Uint32Array}} Step */

const PARAMS_BYTES = 256;
const LOSS_MILLISECONDS = 200;
/** @type {Record<string, GPUBufferBindingType>} */
const BINDING_TYPES = { u: "uniform", r: "read-only-storage", w: "storage" };
const OPTIONAL_FEATURES = ["shader-f16", "subgroups", "chromium-experimental-subgroup-matrix"];

/** Resolves to undefined where there is no adapter. No limit beyond the defaults is requested. */
export async function openDevice() {
  const adapter = await navigator.gpu?.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) return undefined;
  const offered = /** @type {GPUFeatureName[]} */ (OPTIONAL_FEATURES.filter((name) => adapter.features.has(name)));
  // These are WebGPU's defaults, but its compatibility mode gives half unless it is asked.
  const threads = Math.min(256, adapter.limits.maxComputeInvocationsPerWorkgroup);
  const requiredLimits = { maxComputeInvocationsPerWorkgroup: threads, maxComputeWorkgroupSizeX: threads };
  return new GpuBridge(await adapter.requestDevice({ requiredLimits, requiredFeatures: offered }), adapter);
}

class GpuBridge {
  #device;
  #adapter;
  #nextHandle = 1;
  /** A program's handle also names its parameter buffer. @type {Map<number, GPUBuffer>} */
  #buffers = new Map();
  /** @type {Map<number, Kernel>} */
  #kernels = new Map();
  /** @type {Map<number, Step[]>} */
  #programs = new Map();
  /** @type {Promise<unknown>[]} */
  #unfinished = [];
  /** @type {Error | undefined} */
  #loss;

  /**
   * @param {GPUDevice} device
   * @param {GPUAdapter} adapter
   */
  constructor(device, adapter) {
    this.#device = device;
    this.#adapter = adapter;
    device.lost.then((loss) => {
      this.#loss = named("DeviceLost", loss.message || "the device was lost");
    });
    this.#watchForErrors();
  }

  /** JSON for Python's `Adapter`. */
  describe() {
    const { info, limits } = this.#adapter;
    const name = [info.vendor, info.architecture, info.description].filter(Boolean).join(" ") || "unnamed adapter";
    return JSON.stringify({
      name,
      isSoftware: Boolean(info.isFallbackAdapter) || /swiftshader|llvmpipe/i.test(name),
      features: [...this.#device.features, ...(navigator.gpu.wgslLanguageFeatures ?? [])],
      subgroupSizes: [info.subgroupMinSize ?? 4, info.subgroupMaxSize ?? 128],
      matrixUnits: Array.from(info.subgroupMatrixConfigs ?? [])
        .filter((unit) => unit.resultComponentType === "f32")
        .map((unit) => [unit.componentType, unit.M, unit.N, unit.K]),
      limits: [
        limits.maxStorageBufferBindingSize,
        limits.maxComputeWorkgroupStorageSize,
        limits.maxComputeInvocationsPerWorkgroup,
      ],
    });
  }

  /** @param {number} size */
  createBuffer(size) {
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
    return this.#register(this.#buffers, this.#device.createBuffer({ size, usage }));
  }

  /** @param {number} handle */
  destroy(handle) {
    this.#buffers.get(handle)?.destroy();
    this.#buffers.delete(handle);
    this.#programs.delete(handle);
  }

  /**
   * @param {number} buffer
   * @param {number} offset
   * @param {PythonBytes} data
   */
  write(buffer, offset, data) {
    withBytes(data, (bytes) => this.#device.queue.writeBuffer(find(this.#buffers, buffer), offset, bytes));
  }

  /**
   * @param {number} buffer
   * @param {number} size
   */
  async read(buffer, size) {
    const staging = this.#device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
    try {
      const encoder = this.#device.createCommandEncoder();
      encoder.copyBufferToBuffer(find(this.#buffers, buffer), 0, staging, 0, size);
      this.#device.queue.submit([encoder.finish()]);
      await promptly(this.#device.queue, staging.mapAsync(GPUMapMode.READ));
      return new Uint8Array(staging.getMappedRange()).slice();
    } catch (error) {
      throw await this.#orLoss(error);
    } finally {
      staging.destroy();
    }
  }

  /**
   * @param {string} code
   * @param {string} access
   */
  async compile(code, access) {
    const device = this.#device;
    const layout = device.createBindGroupLayout({
      entries: [...access].map((letter, binding) => ({
        binding,
        visibility: GPUShaderStage.COMPUTE,
        buffer: { type: BINDING_TYPES[letter] },
      })),
    });
    // In a scope of its own, so that a variant which this browser rejects does not fail the next job.
    device.pushErrorScope("validation");
    const module = device.createShaderModule({ code });
    try {
      const rejection = await device.popErrorScope();
      if (rejection) throw rejection;
      const pipeline = await device.createComputePipelineAsync({
        layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
        compute: { module },
      });
      return this.#register(this.#kernels, { pipeline, layout, bufferCount: access.length - 1 });
    } catch (error) {
      throw await this.#orLoss(named("BadKernel", /** @type {Error} */ (error).message));
    }
  }

  /**
   * @param {PythonBytes} commands
   * @param {PythonBytes} params
   */
  createProgram(commands, params) {
    const device = this.#device;
    const words = withBytes(commands, (bytes) => new Uint32Array(bytes.slice().buffer));
    const size = withBytes(params, (bytes) => bytes.length);
    const uniforms = device.createBuffer({ size, usage: GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST });
    const handle = this.#register(this.#buffers, uniforms);
    this.write(handle, 0, params);

    /** @type {Step[]} */
    const steps = [];
    for (let at = 0; at < words.length; ) {
      const { pipeline, layout, bufferCount } = find(this.#kernels, words[at]);
      const bound = words.subarray(at + 4, at + 4 + bufferCount);
      const resources = [
        { buffer: uniforms, offset: steps.length * PARAMS_BYTES, size: PARAMS_BYTES },
        ...Array.from(bound, (buffer) => ({ buffer: find(this.#buffers, buffer) })),
      ];
      const entries = resources.map((resource, binding) => ({ binding, resource }));
      steps.push({ pipeline, group: device.createBindGroup({ layout, entries }), grid: words.slice(at + 1, at + 4) });
      at += 4 + bufferCount;
    }
    this.#programs.set(handle, steps);
    return handle;
  }

  /**
   * @param {number} program
   * @param {number} start
   * @param {number} stop
   */
  submit(program, start, stop) {
    const encoder = this.#device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    for (const { pipeline, group, grid } of find(this.#programs, program).slice(start, stop)) {
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, group);
      pass.dispatchWorkgroups(grid[0], grid[1], grid[2]);
    }
    pass.end();
    this.#device.queue.submit([encoder.finish()]);
    this.#unfinished.push(this.#device.queue.onSubmittedWorkDone());
  }

  /** @param {number} leave */
  async wait(leave) {
    const awaited = this.#unfinished.splice(0, Math.max(0, this.#unfinished.length - leave));
    if (leave === 0) awaited.push(this.#device.queue.onSubmittedWorkDone(), this.#raiseErrors());
    try {
      await promptly(this.#device.queue, Promise.all(awaited));
    } catch (error) {
      throw await this.#orLoss(error);
    }
    if (this.#loss) throw this.#loss;
  }

  /**
   * A lost device fails whatever was under way, in many words, and only then says that it is lost.
   * @param {unknown} error
   */
  async #orLoss(error) {
    await Promise.race([this.#device.lost, new Promise((done) => setTimeout(done, LOSS_MILLISECONDS))]);
    return this.#loss ?? error;
  }

  /** WebGPU reports failures late, and carries on with zeros. Scopes are always open, so none is missed. */
  #watchForErrors() {
    this.#device.pushErrorScope("validation");
    this.#device.pushErrorScope("out-of-memory");
  }

  async #raiseErrors() {
    const scopes = [this.#device.popErrorScope(), this.#device.popErrorScope()];
    this.#watchForErrors();
    const [outOfMemory, invalid] = await Promise.all(scopes);
    if (outOfMemory) throw named("OutOfMemory", "it ran out of memory");
    if (invalid) throw new Error(invalid.message);
  }

  /**
   * @template T
   * @param {Map<number, T>} table
   * @param {T} value
   */
  #register(table, value) {
    table.set(this.#nextHandle, value);
    return this.#nextHandle++;
  }
}

/**
 * @template T
 * @param {Map<number, T>} table
 * @param {number} handle
 */
function find(table, handle) {
  const value = table.get(handle);
  if (!value) throw new Error(`handle ${handle} is not in use`);
  return value;
}

/**
 * @param {"DeviceLost" | "OutOfMemory" | "BadKernel"} name which Python turns into an exception's class
 * @param {string} message
 */
function named(name, message) {
  return Object.assign(new Error(message), { name });
}
