; Threadgroup memory that is written as 16 bits and read as a word has two views at one offset.
; RUN: run --grid 1 --threadgroup 1 --buffer data=u16:1,0 --print data:u32
; CHECK: 65543

@pair = internal addrspace(3) global i32 undef

define void @k(ptr addrspace(1) %data) {
  %one = load i16, ptr addrspace(1) %data
  %high = getelementptr i16, ptr addrspace(3) @pair, i32 1
  store i16 7, ptr addrspace(3) @pair
  store i16 %one, ptr addrspace(3) %high
  %both = load i32, ptr addrspace(3) @pair
  store i32 %both, ptr addrspace(1) %data
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"data"}

; PASS: lay out threadgroup memory
; Input:
;   b0:
;     %v30: i32 = spec { id: 5, default: 0 }
;     %v31: i1 = icmp ne %v30, 0
;     %v32: i32 = spec { id: 3, default: 64 }
;     %v33: i32 = spec { id: 0, default: 64 }
;     %v34: i32 = spec { id: 1, default: 1 }
;     %v35: i32 = spec { id: 2, default: 1 }
;     %v36: i32 = mul %v33, %v34
;     %v37: i32 = mul %v36, %v35
;     %v38: i32 = read variable4(SubgroupId)
;     %v39: i32 = mul %v38, 32
;     %v40: i32 = read variable5(SubgroupLocalInvocationId)
;     %v41: i32 = or %v39, %v40
;     %v42: i32 = read variable6(dispatch) 6
;     %v43: i32 = read variable6(dispatch) 7
;     %v44: i32 = read variable6(dispatch) 8
;     %v45: <3 x i32> = read variable7(WorkgroupId)
;     %v46: i32 = extractelement %v45, 0
;     %v47: i32 = extractelement %v45, 1
;     %v48: i32 = extractelement %v45, 2
;     %v49: i32 = spec { id: 0, default: 64 }
;     %v50: i32 = spec { id: 1, default: 1 }
;     %v51: i32 = spec { id: 2, default: 1 }
;     %v52: i32 = read variable6(dispatch) 0
;     %v53: i32 = read variable6(dispatch) 1
;     %v54: i32 = read variable6(dispatch) 2
;     %v55: i32 = mul %v46, %v49
;     %v56: i32 = add %v52, %v55
;     %v57: i32 = mul %v47, %v50
;     %v58: i32 = add %v53, %v57
;     %v59: i32 = mul %v48, %v51
;     %v60: i32 = add %v54, %v59
;     %v61: i32 = spec { id: 0, default: 64 }
;     %v62: i32 = spec { id: 1, default: 1 }
;     %v63: i32 = spec { id: 2, default: 1 }
;     %v64: i32 = spec { id: 5, default: 0 }
;     %v65: i1 = icmp ne %v64, 0
;     %v66: i32 = sub %v42, %v56
;     %v67: i32 = GLSL.UMax %v66, 1
;     %v68: i32 = GLSL.UMin %v67, %v61
;     %v69: i32 = select %v65, %v68, %v61
;     %v70: i32 = sub %v43, %v58
;     %v71: i32 = GLSL.UMax %v70, 1
;     %v72: i32 = GLSL.UMin %v71, %v62
;     %v73: i32 = select %v65, %v72, %v62
;     %v74: i32 = sub %v44, %v60
;     %v75: i32 = GLSL.UMax %v74, 1
;     %v76: i32 = GLSL.UMin %v75, %v63
;     %v77: i32 = select %v65, %v76, %v63
;     %v78: i32 = mul %v69, %v73
;     %v79: i32 = mul %v78, %v77
;     %v80: i1 = icmp eq %v37, %v32
;     %v81: i1 = icmp ult %v41, %v79
;     %v82: i1 = xor %v31, true
;     %v83: i1 = and %v82, %v80
;     %v84: i1 = or %v83, %v81
;     branch %v84, b5, b6
;   b5:
;     %v10: i32 = spec { id: 128, default: 0 }
;     %v11: i32 = and %v10, 255
;     %v12: i32 = lshr %v11, 1
;     %v13: i16 = read variable0(data) %v12
;     write variable1(pair) 0, 7
;     write variable1(pair) 1, %v13
;     OpControlBarrier 3, 3, 264
;     %v16: i32 = read variable2(pair) 0
;     OpControlBarrier 3, 3, 328
;     %v17: i32 = and %v10, 3
;     %v18: i1 = icmp eq %v17, 0
;     branch %v18, b2, b3
;   b2:
;     %v19: i32 = lshr %v11, 2
;     write variable3(data) %v19, %v16
;     jump b4
;   b3:
;     %v21: i32 = lshr %v11, 1
;     %v22: i16 = trunc %v16
;     write variable0(data) %v21, %v22
;     %v24: i32 = lshr %v16, 16
;     %v25: i16 = trunc %v24
;     %v26: i32 = add %v21, 1
;     write variable0(data) %v26, %v25
;     jump b4
;   b4:
;     return
;   b6:
;     return
; Output:
;   b0:
;     %v30: i32 = spec { id: 5, default: 0 }
;     %v31: i1 = icmp ne %v30, 0
;     %v32: i32 = spec { id: 3, default: 64 }
;     %v33: i32 = spec { id: 0, default: 64 }
;     %v34: i32 = spec { id: 1, default: 1 }
;     %v35: i32 = spec { id: 2, default: 1 }
;     %v36: i32 = mul %v33, %v34
;     %v37: i32 = mul %v36, %v35
;     %v38: i32 = read variable4(SubgroupId)
;     %v39: i32 = mul %v38, 32
;     %v40: i32 = read variable5(SubgroupLocalInvocationId)
;     %v41: i32 = or %v39, %v40
;     %v42: i32 = read variable6(dispatch) 6
;     %v43: i32 = read variable6(dispatch) 7
;     %v44: i32 = read variable6(dispatch) 8
;     %v45: <3 x i32> = read variable7(WorkgroupId)
;     %v46: i32 = extractelement %v45, 0
;     %v47: i32 = extractelement %v45, 1
;     %v48: i32 = extractelement %v45, 2
;     %v49: i32 = spec { id: 0, default: 64 }
;     %v50: i32 = spec { id: 1, default: 1 }
;     %v51: i32 = spec { id: 2, default: 1 }
;     %v52: i32 = read variable6(dispatch) 0
;     %v53: i32 = read variable6(dispatch) 1
;     %v54: i32 = read variable6(dispatch) 2
;     %v55: i32 = mul %v46, %v49
;     %v56: i32 = add %v52, %v55
;     %v57: i32 = mul %v47, %v50
;     %v58: i32 = add %v53, %v57
;     %v59: i32 = mul %v48, %v51
;     %v60: i32 = add %v54, %v59
;     %v61: i32 = spec { id: 0, default: 64 }
;     %v62: i32 = spec { id: 1, default: 1 }
;     %v63: i32 = spec { id: 2, default: 1 }
;     %v64: i32 = spec { id: 5, default: 0 }
;     %v65: i1 = icmp ne %v64, 0
;     %v66: i32 = sub %v42, %v56
;     %v67: i32 = GLSL.UMax %v66, 1
;     %v68: i32 = GLSL.UMin %v67, %v61
;     %v69: i32 = select %v65, %v68, %v61
;     %v70: i32 = sub %v43, %v58
;     %v71: i32 = GLSL.UMax %v70, 1
;     %v72: i32 = GLSL.UMin %v71, %v62
;     %v73: i32 = select %v65, %v72, %v62
;     %v74: i32 = sub %v44, %v60
;     %v75: i32 = GLSL.UMax %v74, 1
;     %v76: i32 = GLSL.UMin %v75, %v63
;     %v77: i32 = select %v65, %v76, %v63
;     %v78: i32 = mul %v69, %v73
;     %v79: i32 = mul %v78, %v77
;     %v80: i1 = icmp eq %v37, %v32
;     %v81: i1 = icmp ult %v41, %v79
;     %v82: i1 = xor %v31, true
;     %v83: i1 = and %v82, %v80
;     %v84: i1 = or %v83, %v81
;     branch %v84, b5, b6
;   b5:
;     %v10: i32 = spec { id: 128, default: 0 }
;     %v11: i32 = and %v10, 255
;     %v12: i32 = lshr %v11, 1
;     %v13: i16 = read variable0(data) %v12
;     write variable1(pair at 0) 0, 7
;     write variable1(pair at 0) 1, %v13
;     OpControlBarrier 3, 3, 264
;     %v16: i32 = read variable2(pair at 0) 0
;     OpControlBarrier 3, 3, 328
;     %v17: i32 = and %v10, 3
;     %v18: i1 = icmp eq %v17, 0
;     branch %v18, b2, b3
;   b2:
;     %v19: i32 = lshr %v11, 2
;     write variable3(data) %v19, %v16
;     jump b4
;   b3:
;     %v21: i32 = lshr %v11, 1
;     %v22: i16 = trunc %v16
;     write variable0(data) %v21, %v22
;     %v24: i32 = lshr %v16, 16
;     %v25: i16 = trunc %v24
;     %v26: i32 = add %v21, 1
;     write variable0(data) %v26, %v25
;     jump b4
;   b4:
;     return
;   b6:
;     return
