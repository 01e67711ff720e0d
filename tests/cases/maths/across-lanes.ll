; The functions that join a vector's lanes, at lengths that SPIR-V has and has not.
; RUN: run --grid 1 --threadgroup 1 --buffer floats=f32:1,-2,3,0.5,8,nan,-4,2 \
;   --buffer ints=i32:7,-3,12,5,0*6 --print floats:f32 --print ints:i32
; EACH: portable
; CHECK: 14.25 14 -3 12.5 8 -4 -4 2
; CHECK: 21 -1260 -3 -3 4 -13 0 1 1 0

define void @k(ptr addrspace(1) %floats, ptr addrspace(1) %ints) {
  %x = load <8 x float>, ptr addrspace(1) %floats, align 4
  %four = shufflevector <8 x float> %x, <8 x float> undef, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %three = shufflevector <8 x float> %x, <8 x float> undef, <3 x i32> <i32 0, i32 1, i32 2>
  %halves = fptrunc <3 x float> %three to <3 x half>
  %half.dot = call half @air.dot.v3f16(<3 x half> %halves, <3 x half> %halves)
  %f0 = call float @air.dot.v4f32(<4 x float> %four, <4 x float> %four)
  %f1 = fpext half %half.dot to float
  %f2 = call float @llvm.vector.reduce.fmul.v4f32(float 1.0, <4 x float> %four)
  %f3 = call float @llvm.vector.reduce.fadd.v4f32(float 10.0, <4 x float> %four)
  %f4 = call float @llvm.vector.reduce.fmax.v8f32(<8 x float> %x)
  %f5 = call float @llvm.vector.reduce.fmin.v8f32(<8 x float> %x)
  %y0 = insertelement <8 x float> %x, float %f0, i32 0
  %y1 = insertelement <8 x float> %y0, float %f1, i32 1
  %y2 = insertelement <8 x float> %y1, float %f2, i32 2
  %y3 = insertelement <8 x float> %y2, float %f3, i32 3
  %y4 = insertelement <8 x float> %y3, float %f4, i32 4
  %y5 = insertelement <8 x float> %y4, float %f5, i32 5
  store <8 x float> %y5, ptr addrspace(1) %floats, align 4

  %n = load <4 x i32>, ptr addrspace(1) %ints, align 4
  %i0 = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %n)
  %i1 = call i32 @llvm.vector.reduce.mul.v4i32(<4 x i32> %n)
  %i2 = call i32 @llvm.vector.reduce.smin.v4i32(<4 x i32> %n)
  %i3 = call i32 @llvm.vector.reduce.umax.v4i32(<4 x i32> %n)
  %i4 = call i32 @llvm.vector.reduce.and.v4i32(<4 x i32> %n)
  %i5 = call i32 @llvm.vector.reduce.xor.v4i32(<4 x i32> %n)
  %positive = icmp sgt <4 x i32> %n, zeroinitializer
  %numbers = fcmp ord <8 x float> %x, %x
  %b0 = call i1 @air.all.v4i1(<4 x i1> %positive)
  %b1 = call i1 @air.any.v4i1(<4 x i1> %positive)
  %b2 = call i1 @air.any.v8i1(<8 x i1> %numbers)
  %b3 = call i1 @air.all.v8i1(<8 x i1> %numbers)
  %m0 = insertelement <6 x i32> undef, i32 %i0, i32 0
  %m1 = insertelement <6 x i32> %m0, i32 %i1, i32 1
  %m2 = insertelement <6 x i32> %m1, i32 %i2, i32 2
  %m3 = insertelement <6 x i32> %m2, i32 %i3, i32 3
  %m4 = insertelement <6 x i32> %m3, i32 %i4, i32 4
  %m5 = insertelement <6 x i32> %m4, i32 %i5, i32 5
  store <6 x i32> %m5, ptr addrspace(1) %ints, align 4
  %c0 = insertelement <4 x i1> undef, i1 %b0, i32 0
  %c1 = insertelement <4 x i1> %c0, i1 %b1, i32 1
  %c2 = insertelement <4 x i1> %c1, i1 %b2, i32 2
  %c3 = insertelement <4 x i1> %c2, i1 %b3, i32 3
  %votes = zext <4 x i1> %c3 to <4 x i32>
  %rest = getelementptr i32, ptr addrspace(1) %ints, i32 6
  store <4 x i32> %votes, ptr addrspace(1) %rest, align 4
  ret void
}

declare half @air.dot.v3f16(<3 x half>, <3 x half>)
declare float @air.dot.v4f32(<4 x float>, <4 x float>)
declare float @llvm.vector.reduce.fmul.v4f32(float, <4 x float>)
declare float @llvm.vector.reduce.fadd.v4f32(float, <4 x float>)
declare float @llvm.vector.reduce.fmax.v8f32(<8 x float>)
declare float @llvm.vector.reduce.fmin.v8f32(<8 x float>)
declare i32 @llvm.vector.reduce.add.v4i32(<4 x i32>)
declare i32 @llvm.vector.reduce.mul.v4i32(<4 x i32>)
declare i32 @llvm.vector.reduce.smin.v4i32(<4 x i32>)
declare i32 @llvm.vector.reduce.umax.v4i32(<4 x i32>)
declare i32 @llvm.vector.reduce.and.v4i32(<4 x i32>)
declare i32 @llvm.vector.reduce.xor.v4i32(<4 x i32>)
declare i1 @air.all.v4i1(<4 x i1>)
declare i1 @air.any.v4i1(<4 x i1>)
declare i1 @air.any.v8i1(<8 x i1>)
declare i1 @air.all.v8i1(<8 x i1>)

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"floats"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_name", !"ints"}
