% A textbook LMNN loop. `octave textbook.m`, in this folder, writes the .mat files beside it.
X = [0.1 0.3; 1.2 0.4; 0.5 1.9; 1.1 1.3; 2.3 0.7; 1.7 2.2];
y = [1; 1; 1; 2; 2; 2];
targets = [1 2; 2 1; 3 1; 4 6; 5 4; 6 4];
mu = 0.5;
eta = 0.05 ./ sqrt(1:4)';
M = eye(2);
for t = 1:numel(eta)
  A = M(:, :, t);
  G = zeros(2);
  for pair = targets'
    u = X(pair(1), :) - X(pair(2), :);
    G = G + (1 - mu) * (u' * u);
    for l = find(y ~= y(pair(1)))'
      w = X(pair(1), :) - X(l, :);
      if 1 + u * A * u' - w * A * w' > 0
        G = G + mu * (u' * u - w' * w);
      end
    end
  end
  [V, D] = eig(A - eta(t) * G);
  P = V * max(D, 0) * V';
  M(:, :, t + 1) = (P + P') / 2;
end
names = {'X', 'y', 'targets', 'mu', 'eta', 'M'};
save('-v7', 'v7.mat', names{:});

y = char({'oak'; 'oak'; 'oak'; 'birch'; 'birch'; 'birch'});
targets = int32(targets);
save('-v6', 'v6_char.mat', names{:});

y = {'Öl', 'Öl', 'Öl', '水', '水', '水'};
X = single(X);
M = single(M);
settings.note = 'a variable that is not part of the run';
save('-v7', 'v7_single_cellstr.mat', 'settings', names{:});
