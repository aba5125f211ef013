// Runs the kernel of m.cu on arrays of the host. Returns CUDA's error, or 0.
#include "m.cu"

template <class T> static T *on_device(const T *host, size_t count) {
    T *device = NULL;
    if (cudaMalloc(&device, count * sizeof(T)) == cudaSuccess)
        cudaMemcpy(device, host, count * sizeof(T), cudaMemcpyHostToDevice);
    return device;
}

template <class T> static void take_back(T *host, T *device, size_t count) {
    cudaMemcpy(host, device, count * sizeof(T), cudaMemcpyDeviceToHost);
    cudaFree(device);
}

extern "C" int launch(size_t count, REAL *t, REAL *y, double t1, double dt, const REAL *params, int *status) {
    REAL *times = on_device(t, count), *states = on_device(y, count * M_NSTATES);
    REAL *own = params ? on_device(params, count * M_NPARAMS) : NULL;
    int *codes = on_device(status, count);
    m_advance_ensemble<<<(count + 127) / 128, 128>>>(count, times, states, t1, dt, own, codes);
    take_back(t, times, count);
    take_back(y, states, count * M_NSTATES);
    take_back(status, codes, count);
    cudaFree(own);
    return cudaGetLastError();
}
