; Before linking, Apple's compiler leaves these three functions as calls to its runtime library.
; RUN: run --grid 1 --threadgroup 1 --buffer floats=f32:-2.25,inf,48,0 --buffer ints=zeros:8 \
;   --print floats:f32 --print ints:i32
; CHECK: 0.75 0 0.75 0
; CHECK: 5 6

define void @parts(ptr addrspace(1) %floats, ptr addrspace(1) %ints) {
  %pair = load <2 x float>, ptr addrspace(1) %floats
  %fractions = call <2 x float> @___metal_fract_v2float(<2 x float> %pair, i32 1)
  store <2 x float> %fractions, ptr addrspace(1) %floats

  %third = getelementptr float, ptr addrspace(1) %floats, i32 2
  %x = load float, ptr addrspace(1) %third
  %logarithm = call i32 @___metal_ilogb_float(float %x, i32 0)
  %slot = alloca i32
  %mantissa = call float @___metal_frexp_float_pthreadint32(float %x, ptr %slot)
  %exponent = load i32, ptr %slot
  store float %mantissa, ptr addrspace(1) %third
  store i32 %logarithm, ptr addrspace(1) %ints
  %second = getelementptr i32, ptr addrspace(1) %ints, i32 1
  store i32 %exponent, ptr addrspace(1) %second
  ret void
}

declare <2 x float> @___metal_fract_v2float(<2 x float>, i32)
declare i32 @___metal_ilogb_float(float, i32)
declare float @___metal_frexp_float_pthreadint32(float, ptr)

!air.kernel = !{!0}
!0 = !{ptr @parts, !{}, !{!1, !2}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"floats"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_name", !"ints"}
