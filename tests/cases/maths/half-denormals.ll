; A conversion between `half` and `float` keeps denormals. Where the target cannot be told to, they
; are computed apart. In steps of 2^-24 the inputs are 1, -1.5, 0.5, 1023.5 and 2^24.
; RUN: run --entry convert --grid 5 --threadgroup 5 --buffer data=u32:0x33800000,0xb3c00000,0x33000000,0x387fe000,0x3f800000+u32:0*5 --print data:u32
; EACH: targets
; CHECK: 864026624 3019898880 0 947912704 1065353216 1 32770 0 1024 15360
; RUN: translate --entry convert
; CHECK: %float_0_5
; CHECK: %float_n0_5
; Arithmetic may count a denormal as zero, so the conversions around it stay the driver's.
; RUN: fold --entry compute
; CHECK-NOT: UMax

define void @convert(ptr addrspace(1) %data, i32 %i) {
  %at = getelementptr float, ptr addrspace(1) %data, i32 %i
  %bits_at = getelementptr i32, ptr addrspace(1) %at, i32 5
  %x = load float, ptr addrspace(1) %at
  %half = call half @air.convert.f.f16.f.f32(float %x)
  %back = fpext half %half to float
  %bits = bitcast half %half to i16
  %word = zext i16 %bits to i32
  store float %back, ptr addrspace(1) %at
  store i32 %word, ptr addrspace(1) %bits_at
  ret void
}

define void @compute(ptr addrspace(1) %data, i32 %i) {
  %x = load float, ptr addrspace(1) %data
  %half = fptrunc float %x to half
  %square = fmul half %half, %half
  %back = fpext half %square to float
  store float %back, ptr addrspace(1) %data
  ret void
}

declare half @air.convert.f.f16.f.f32(float)

!air.kernel = !{!10, !11}
!10 = !{ptr @convert, !{}, !{!1, !2}}
!11 = !{ptr @compute, !{}, !{!1, !2}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"data"}
!2 = !{i32 1, !"air.thread_position_in_grid"}
