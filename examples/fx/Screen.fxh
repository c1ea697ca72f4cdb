// The back buffer, and a vertex shader that covers it.

#pragma once

namespace Screen
{
	static const float Aspect = BUFFER_WIDTH * BUFFER_RCP_HEIGHT;

	texture ColorTex : COLOR;
	sampler Color { Texture = ColorTex; };

	float Luma(float3 color)
	{
		return dot(color, float3(0.2126, 0.7152, 0.0722));
	}

	// One triangle, twice the size of the screen.
	void Cover(uint id : SV_VertexID, out float4 position : SV_Position, out float2 uv : TEXCOORD)
	{
		uv = uint2(id & 2, (id << 1) & 2);
		position = float4(2 * uv.x - 1, 1 - 2 * uv.y, 0, 1);
	}
}
