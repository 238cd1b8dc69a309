// Machine learning: a dense layer with tanh, accumulating in its output as simple code does.
__kernel void dense(__global const float *in, __global const float *weight,
                    __global const float *bias, __global float *out, int inputs, int outputs)
{
    int o = get_global_id(0);
    int sample = get_global_id(1);
    out[sample * outputs + o] = bias[o];
    for (int i = 0; i < inputs; i++)
        out[sample * outputs + o] += weight[o * inputs + i] * in[sample * inputs + i];
    out[sample * outputs + o] = tanh(out[sample * outputs + o]);
}
