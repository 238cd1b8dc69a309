// Machine learning: softmax of each row, one work-item to a row.
__kernel void softmax(__global const float *in, __global float *out, int columns)
{
    __global const float *row = in + get_global_id(0) * columns;
    __global float *result = out + get_global_id(0) * columns;
    float largest = -INFINITY, sum = 0.0f;
    for (int j = 0; j < columns; j++)
        largest = fmax(largest, row[j]);
    for (int j = 0; j < columns; j++)
        sum += exp(row[j] - largest);
    for (int j = 0; j < columns; j++)
        result[j] = exp(row[j] - largest) / sum;
}
