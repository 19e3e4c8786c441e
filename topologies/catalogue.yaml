# The host types that are known by name. Each is a mapping as a scenario would write it. A price is the list price
# in US dollars for an hour on demand; `priced` says where and when it held.

- maker: NVIDIA DGX
  source: NVIDIA's DGX user guides, MLPerf system descriptions and published nvidia-smi output
  types:
    dgx-1:
      sockets: 2
      cores_per_socket: 20
      threads_per_core: 2
      mem: 512G
      gpus: 8
      gpu_model: Tesla V100-SXM2-32GB
      links:
        - [0, 1, 1, 2, 2, 0, 0, 0]
        - [1, 0, 2, 1, 0, 2, 0, 0]
        - [1, 2, 0, 2, 0, 0, 1, 0]
        - [2, 1, 2, 0, 0, 0, 0, 1]
        - [2, 0, 0, 0, 0, 1, 1, 2]
        - [0, 2, 0, 0, 1, 0, 2, 1]
        - [0, 0, 1, 0, 1, 2, 0, 2]
        - [0, 0, 0, 1, 2, 1, 2, 0]
    dgx-1-p100:
      base: dgx-1
      gpu_model: Tesla P100-SXM2-16GB
      links:
        - [0, 1, 1, 1, 1, 0, 0, 0]
        - [1, 0, 1, 1, 0, 1, 0, 0]
        - [1, 1, 0, 1, 0, 0, 1, 0]
        - [1, 1, 1, 0, 0, 0, 0, 1]
        - [1, 0, 0, 0, 0, 1, 1, 1]
        - [0, 1, 0, 0, 1, 0, 1, 1]
        - [0, 0, 1, 0, 1, 1, 0, 1]
        - [0, 0, 0, 1, 1, 1, 1, 0]
    dgx-2: {sockets: 2, cores_per_socket: 24, threads_per_core: 2, mem: 1536G, gpus: 16, gpu_model: Tesla V100-SXM3-32GB, links: switch}
    dgx-a100: {sockets: 2, cores_per_socket: 64, threads_per_core: 2, mem: 2T, gpus: 8, gpu_model: A100, links: switch}
    dgx-a100-40gb: {base: dgx-a100, mem: 1T, gpu_mem: 40G}
    dgx-h100: {sockets: 2, cores_per_socket: 56, threads_per_core: 2, mem: 2T, gpus: 8, gpu_model: H100, links: switch}
    dgx-h200: {base: dgx-h100, gpu_model: H200}
    dgx-b200: {base: dgx-h100, gpu_model: B200}

- maker: IBM Power
  source: hwloc files published by LLNL (mpibind, flux-core) and the OLCF's Summit user guide
  types:
    minsky:
      sockets: 2
      cores_per_socket: 10
      threads_per_core: 8
      mem: 256G
      gpus: 4
      gpu_model: Tesla P100-SXM2-16GB
      links: [[0, 2, 0, 0], [2, 0, 0, 0], [0, 0, 0, 2], [0, 0, 2, 0]]
    ac922:
      sockets: 2
      cores_per_socket: 22
      threads_per_core: 4
      mem: 256G
      gpus: 4
      gpu_model: Tesla V100-SXM2-16GB
      links: [[0, 3, 0, 0], [3, 0, 0, 0], [0, 0, 0, 3], [0, 0, 3, 0]]
    ac922-6gpu:
      base: ac922
      mem: 512G
      gpus: 6
      links:
        - [0, 2, 2, 0, 0, 0]
        - [2, 0, 2, 0, 0, 0]
        - [2, 2, 0, 0, 0, 0]
        - [0, 0, 0, 0, 2, 2]
        - [0, 0, 0, 2, 0, 2]
        - [0, 0, 0, 2, 2, 0]

- maker: Google Cloud
  cloud: true
  source: github.com/Cyclenerd/google-cloud-pricing-cost-calculator (monthly totals over 730 hours)
  priced: europe-west4, 2026-08
  prices: {a3-highgpu-1g: 14.07, a3-highgpu-2g: 28.13, a3-highgpu-4g: 56.27, a3-highgpu-8g: 112.54, a3-megagpu-8g: 118.24}
  types:
    a3-highgpu-1g: {cores_per_socket: 13, threads_per_core: 2, mem: 234G, gpus: 1, gpu_model: H100}
    a3-highgpu-2g: {cores_per_socket: 26, threads_per_core: 2, mem: 468G, gpus: 2, gpu_model: H100, links: switch}
    a3-highgpu-4g: {cores_per_socket: 52, threads_per_core: 2, mem: 936G, gpus: 4, gpu_model: H100, links: switch}
    a3-highgpu-8g: {sockets: 2, cores_per_socket: 52, threads_per_core: 2, mem: 1872G, gpus: 8, gpu_model: H100, links: switch}
    a3-megagpu-8g: {base: a3-highgpu-8g}

- maker: AWS
  cloud: true
  source: github.com/aws/karpenter-provider-aws (instance types and generated prices)
  priced: us-east-1, 2026-07-20
  prices: {p5.4xlarge: 6.88, p5.48xlarge: 55.04}
  types:
    p5.4xlarge: {cores_per_socket: 8, threads_per_core: 2, mem: 256G, gpus: 1, gpu_model: H100}
    p5.48xlarge: {sockets: 2, cores_per_socket: 48, threads_per_core: 2, mem: 2048G, gpus: 8, gpu_model: H100, links: switch}

- maker: Azure
  cloud: true
  source: github.com/MicrosoftDocs/azure-compute-docs; price from github.com/Azure/karpenter-provider-azure
  priced: eastus, 2026-06-18
  prices: {nd96isr-h100-v5: 98.32}
  types:
    nd96isr-h100-v5: {sockets: 2, cores_per_socket: 48, mem: 1900G, gpus: 8, gpu_model: H100, links: switch}

# A profile's name gives its vCPUs, which are threads, and its GiB.
- maker: IBM Cloud
  cloud: true
  source: github.com/ibm-cloud-docs/vpc; price from github.com/markrusch/Compute-Indices
  priced: eu-de, 2026-10-05
  prices: {gx3d-160x1792x8h100: 99.60}
  types:
    gx2-8x64x1v100: {cores_per_socket: 4, threads_per_core: 2, mem: 64G, gpus: 1, gpu_model: Tesla V100-PCIE-16GB}
    gx2-16x128x1v100: {cores_per_socket: 8, threads_per_core: 2, mem: 128G, gpus: 1, gpu_model: Tesla V100-PCIE-16GB}
    gx2-16x128x2v100: {cores_per_socket: 8, threads_per_core: 2, mem: 128G, gpus: 2, gpu_model: Tesla V100-PCIE-16GB}
    gx2-32x256x2v100: {cores_per_socket: 16, threads_per_core: 2, mem: 256G, gpus: 2, gpu_model: Tesla V100-PCIE-16GB}
    gx3-16x80x1l4: {cores_per_socket: 8, threads_per_core: 2, mem: 80G, gpus: 1, gpu_model: L4}
    gx3-32x160x2l4: {cores_per_socket: 16, threads_per_core: 2, mem: 160G, gpus: 2, gpu_model: L4}
    gx3-64x320x4l4: {cores_per_socket: 32, threads_per_core: 2, mem: 320G, gpus: 4, gpu_model: L4}
    gx3-24x120x1l40s: {cores_per_socket: 12, threads_per_core: 2, mem: 120G, gpus: 1, gpu_model: L40S}
    gx3-48x240x2l40s: {cores_per_socket: 24, threads_per_core: 2, mem: 240G, gpus: 2, gpu_model: L40S}
    gx3d-24x120x1a100p: {cores_per_socket: 12, threads_per_core: 2, mem: 120G, gpus: 1, gpu_model: A100 80GB PCIe}
    gx3d-48x240x2a100p: {cores_per_socket: 24, threads_per_core: 2, mem: 240G, gpus: 2, gpu_model: A100 80GB PCIe}
    gx3d-160x1792x8h100: {sockets: 2, cores_per_socket: 40, threads_per_core: 2, mem: 1792G, gpus: 8, gpu_model: H100, links: switch}
    gx3d-160x1792x8h200: {sockets: 2, cores_per_socket: 40, threads_per_core: 2, mem: 1792G, gpus: 8, gpu_model: H200, links: switch}
    gx3d-160x1792x8gaudi3: {sockets: 2, cores_per_socket: 40, threads_per_core: 2, mem: 1792G, gpus: 8, gpu_model: Gaudi3}
    gx4d-232x3840x8b300: {sockets: 2, cores_per_socket: 58, threads_per_core: 2, mem: 3840G, gpus: 8, gpu_model: B300, links: switch}
    cx2-2x4: {cores_per_socket: 1, threads_per_core: 2, mem: 4G}
    cx2-4x8: {cores_per_socket: 2, threads_per_core: 2, mem: 8G}
    cx2-8x16: {cores_per_socket: 4, threads_per_core: 2, mem: 16G}
    cx2-16x32: {cores_per_socket: 8, threads_per_core: 2, mem: 32G}
    cx2-32x64: {cores_per_socket: 16, threads_per_core: 2, mem: 64G}
    cx2-48x96: {cores_per_socket: 24, threads_per_core: 2, mem: 96G}
    cx2-64x128: {cores_per_socket: 32, threads_per_core: 2, mem: 128G}
    cx2-96x192: {cores_per_socket: 48, threads_per_core: 2, mem: 192G}
    cx2-128x256: {cores_per_socket: 64, threads_per_core: 2, mem: 256G}
    cx2d-2x4: {cores_per_socket: 1, threads_per_core: 2, mem: 4G}
    cx2d-4x8: {cores_per_socket: 2, threads_per_core: 2, mem: 8G}
    cx2d-8x16: {cores_per_socket: 4, threads_per_core: 2, mem: 16G}
    cx2d-16x32: {cores_per_socket: 8, threads_per_core: 2, mem: 32G}
    cx2d-32x64: {cores_per_socket: 16, threads_per_core: 2, mem: 64G}
    cx2d-48x96: {cores_per_socket: 24, threads_per_core: 2, mem: 96G}
    cx2d-64x128: {cores_per_socket: 32, threads_per_core: 2, mem: 128G}
    cx2d-96x192: {cores_per_socket: 48, threads_per_core: 2, mem: 192G}
    cx2d-128x256: {cores_per_socket: 64, threads_per_core: 2, mem: 256G}
    bx2-2x8: {cores_per_socket: 1, threads_per_core: 2, mem: 8G}
    bx2-4x16: {cores_per_socket: 2, threads_per_core: 2, mem: 16G}
    bx2-8x32: {cores_per_socket: 4, threads_per_core: 2, mem: 32G}
    bx2-16x64: {cores_per_socket: 8, threads_per_core: 2, mem: 64G}
    bx2-32x128: {cores_per_socket: 16, threads_per_core: 2, mem: 128G}
    bx2-48x192: {cores_per_socket: 24, threads_per_core: 2, mem: 192G}
    bx2-64x256: {cores_per_socket: 32, threads_per_core: 2, mem: 256G}
    bx2-96x384: {cores_per_socket: 48, threads_per_core: 2, mem: 384G}
    bx2-128x512: {cores_per_socket: 64, threads_per_core: 2, mem: 512G}
    bx2d-2x8: {cores_per_socket: 1, threads_per_core: 2, mem: 8G}
    bx2d-4x16: {cores_per_socket: 2, threads_per_core: 2, mem: 16G}
    bx2d-8x32: {cores_per_socket: 4, threads_per_core: 2, mem: 32G}
    bx2d-16x64: {cores_per_socket: 8, threads_per_core: 2, mem: 64G}
    bx2d-32x128: {cores_per_socket: 16, threads_per_core: 2, mem: 128G}
    bx2d-48x192: {cores_per_socket: 24, threads_per_core: 2, mem: 192G}
    bx2d-64x256: {cores_per_socket: 32, threads_per_core: 2, mem: 256G}
    bx2d-96x384: {cores_per_socket: 48, threads_per_core: 2, mem: 384G}
    bx2d-128x512: {cores_per_socket: 64, threads_per_core: 2, mem: 512G}
    mx2-2x16: {cores_per_socket: 1, threads_per_core: 2, mem: 16G}
    mx2-4x32: {cores_per_socket: 2, threads_per_core: 2, mem: 32G}
    mx2-8x64: {cores_per_socket: 4, threads_per_core: 2, mem: 64G}
    mx2-16x128: {cores_per_socket: 8, threads_per_core: 2, mem: 128G}
    mx2-32x256: {cores_per_socket: 16, threads_per_core: 2, mem: 256G}
    mx2-48x384: {cores_per_socket: 24, threads_per_core: 2, mem: 384G}
    mx2-64x512: {cores_per_socket: 32, threads_per_core: 2, mem: 512G}
    mx2-96x768: {cores_per_socket: 48, threads_per_core: 2, mem: 768G}
    mx2-128x1024: {cores_per_socket: 64, threads_per_core: 2, mem: 1024G}
    mx2d-2x16: {cores_per_socket: 1, threads_per_core: 2, mem: 16G}
    mx2d-4x32: {cores_per_socket: 2, threads_per_core: 2, mem: 32G}
    mx2d-8x64: {cores_per_socket: 4, threads_per_core: 2, mem: 64G}
    mx2d-16x128: {cores_per_socket: 8, threads_per_core: 2, mem: 128G}
    mx2d-32x256: {cores_per_socket: 16, threads_per_core: 2, mem: 256G}
    mx2d-48x384: {cores_per_socket: 24, threads_per_core: 2, mem: 384G}
    mx2d-64x512: {cores_per_socket: 32, threads_per_core: 2, mem: 512G}
    mx2d-96x768: {cores_per_socket: 48, threads_per_core: 2, mem: 768G}
    mx2d-128x1024: {cores_per_socket: 64, threads_per_core: 2, mem: 1024G}
    cx3d-2x5: {cores_per_socket: 1, threads_per_core: 2, mem: 5G}
    cx3d-4x10: {cores_per_socket: 2, threads_per_core: 2, mem: 10G}
    cx3d-8x20: {cores_per_socket: 4, threads_per_core: 2, mem: 20G}
    cx3d-16x40: {cores_per_socket: 8, threads_per_core: 2, mem: 40G}
    cx3d-24x60: {cores_per_socket: 12, threads_per_core: 2, mem: 60G}
    cx3d-32x80: {cores_per_socket: 16, threads_per_core: 2, mem: 80G}
    cx3d-48x120: {cores_per_socket: 24, threads_per_core: 2, mem: 120G}
    cx3d-64x160: {cores_per_socket: 32, threads_per_core: 2, mem: 160G}
    cx3d-96x240: {cores_per_socket: 48, threads_per_core: 2, mem: 240G}
    cx3d-128x320: {cores_per_socket: 64, threads_per_core: 2, mem: 320G}
    cx3d-176x440: {cores_per_socket: 88, threads_per_core: 2, mem: 440G}
    bx3d-2x10: {cores_per_socket: 1, threads_per_core: 2, mem: 10G}
    bx3d-4x20: {cores_per_socket: 2, threads_per_core: 2, mem: 20G}
    bx3d-8x40: {cores_per_socket: 4, threads_per_core: 2, mem: 40G}
    bx3d-16x80: {cores_per_socket: 8, threads_per_core: 2, mem: 80G}
    bx3d-24x120: {cores_per_socket: 12, threads_per_core: 2, mem: 120G}
    bx3d-32x160: {cores_per_socket: 16, threads_per_core: 2, mem: 160G}
    bx3d-48x240: {cores_per_socket: 24, threads_per_core: 2, mem: 240G}
    bx3d-64x320: {cores_per_socket: 32, threads_per_core: 2, mem: 320G}
    bx3d-96x480: {cores_per_socket: 48, threads_per_core: 2, mem: 480G}
    bx3d-128x640: {cores_per_socket: 64, threads_per_core: 2, mem: 640G}
    bx3d-176x880: {cores_per_socket: 88, threads_per_core: 2, mem: 880G}
    mx3d-2x20: {cores_per_socket: 1, threads_per_core: 2, mem: 20G}
    mx3d-4x40: {cores_per_socket: 2, threads_per_core: 2, mem: 40G}
    mx3d-8x80: {cores_per_socket: 4, threads_per_core: 2, mem: 80G}
    mx3d-16x160: {cores_per_socket: 8, threads_per_core: 2, mem: 160G}
    mx3d-24x240: {cores_per_socket: 12, threads_per_core: 2, mem: 240G}
    mx3d-32x320: {cores_per_socket: 16, threads_per_core: 2, mem: 320G}
    mx3d-48x480: {cores_per_socket: 24, threads_per_core: 2, mem: 480G}
    mx3d-64x640: {cores_per_socket: 32, threads_per_core: 2, mem: 640G}
    mx3d-96x960: {cores_per_socket: 48, threads_per_core: 2, mem: 960G}
    mx3d-128x1280: {cores_per_socket: 64, threads_per_core: 2, mem: 1280G}
    mx3d-176x1760: {cores_per_socket: 88, threads_per_core: 2, mem: 1760G}
